// Replays a workload as examples/replay.rs does, and prints the same two numbers.

#include <inttypes.h>
#include <time.h>

#include "expect.h"

typedef struct {
    uint32_t number;
    ng_point to;
} recorded;

static void add(uint64_t *sum, ng_entity_ref observer, ng_entity_ref subject, uint32_t detail) {
    *sum = (*sum * 31) + ((observer.tag << 40U) ^ (subject.tag << 20U) ^ detail);
}

static uint64_t digest(uint64_t sum, const ng_events *events) {
    for (const ng_alert *alert = events->alerts; alert < events->alerts + events->alert_count; alert++) {
        add(&sum, alert->observer, alert->subject, alert->kind == NG_ALERT_KIND_SPOTTED);
    }
    for (const ng_view_batch *view = events->views; view < events->views + events->view_count; view++) {
        for (size_t i = 0; i < view->disappeared_count; i++) {
            add(&sum, view->viewer, view->disappeared[i].subject, 2);
        }
        for (size_t i = 0; i < view->appeared_count; i++) {
            add(&sum, view->viewer, view->appeared[i].subject, 3);
        }
    }
    for (const ng_update_batch *batch = events->updates; batch < events->updates + events->update_count;
         batch++) {
        for (const ng_update *it = batch->moves; it < batch->moves + batch->move_count; it++) {
            add(&sum, batch->viewer, it->subject, (uint32_t)((it->at.x * 64) + (it->at.y * 128)));
        }
    }
    return sum;
}

static long microseconds(void) {
    struct timespec now;
    EXPECT(timespec_get(&now, TIME_UTC) == TIME_UTC);
    return (now.tv_sec * 1000000) + (now.tv_nsec / 1000);
}

static int by_length(const void *a, const void *b) { return (int)(*(const long *)a - *(const long *)b); }

int main(int count, char **arguments) {
    EXPECT(count == 2);
    FILE *file = fopen(arguments[1], "rb");
    struct {
        uint32_t players, entities, ticks;
        float side;
    } head = {0};
    EXPECT(file != NULL && fread(&head, sizeof head, 1, file) == 1);
    uint64_t *ids = calloc(head.entities, sizeof *ids);
    recorded *moves = calloc(head.entities, sizeof *moves);
    ng_step *steps = calloc(head.entities, sizeof *steps);
    long *times = calloc(head.ticks, sizeof *times);

    ng_engine *engine = NULL;
    uint64_t map = 0;
    OK(ng_engine_new((ng_setting[]){ng_whole("threads", 1), ng_flag("updates", true)}, 2, &engine));
    OK(ng_add_map(engine, (ng_point){head.side, head.side}, (ng_setting[]){ng_word("view", "radius")}, 1,
                  &map));
    for (uint32_t tag = 0; tag < head.entities; tag++) {
        ng_point at;
        const ng_entity_kind kind = tag < head.players ? NG_ENTITY_KIND_PLAYER : NG_ENTITY_KIND_MONSTER;
        EXPECT(fread(&at, sizeof at, 1, file) == 1);
        OK(ng_spawn(engine, kind, map, at, (ng_setting[]){ng_whole("tag", tag)}, 1, &ids[tag]));
    }

    uint64_t sum = 0;
    for (uint32_t tick = 0; tick < head.ticks; tick++) {
        uint32_t movers = 0;
        const ng_events *events = NULL;
        EXPECT(fread(&movers, sizeof movers, 1, file) == 1 &&
               fread(moves, sizeof *moves, movers, file) == movers);
        const long started = microseconds();
        for (uint32_t i = 0; i < movers; i++) {
            steps[i] = (ng_step){ids[moves[i].number], ng_xy(moves[i].to.x, moves[i].to.y)};
        }
        OK(ng_move_many(engine, steps, movers));
        OK(ng_tick(engine, &events));
        sum = digest(sum, events);
        times[tick] = microseconds() - started;
    }
    qsort(times, head.ticks, sizeof *times, by_length);
    printf("%" PRIu64 " %ld\n", sum, times[head.ticks / 2]);

    OK(ng_engine_free(engine));
    free(ids);
    free(moves);
    free(steps);
    free(times);
    return fclose(file);
}
