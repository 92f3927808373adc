// A zone server in small: a scout walks past a guard, and the server tells the scout's client.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <ninegrid.h>

enum { GUARD = 1, SCOUT = 2, CART = 3 };

static void check(ng_status status) {
    if (status != NG_STATUS_OK) {
        (void)fprintf(stderr, "%s\n", ng_last_error());
        abort();
    }
}

static void tell_clients(const ng_events *events) {
    for (const ng_view_batch *view = events->views; view < events->views + events->view_count; view++) {
        for (size_t i = 0; i < view->disappeared_count; i++) {
            printf("client %" PRIu64 ": delete %" PRIu64 "\n", view->viewer.tag,
                   view->disappeared[i].subject.tag);
        }
        for (size_t i = 0; i < view->appeared_count; i++) {
            printf("client %" PRIu64 ": create %" PRIu64 "\n", view->viewer.tag,
                   view->appeared[i].subject.tag);
        }
    }
    for (const ng_update_batch *batch = events->updates; batch < events->updates + events->update_count;
         batch++) {
        for (const ng_update *update = batch->moves; update < batch->moves + batch->move_count; update++) {
            printf("client %" PRIu64 ": move %" PRIu64 " to %g\n", batch->viewer.tag, update->subject.tag,
                   update->at.x);
        }
    }
}

int main(void) {
    ng_engine *engine = NULL;
    const ng_setting config[] = {ng_flag("updates", true)};
    check(ng_engine_new(config, 1, &engine));

    uint64_t camp = 0;
    uint64_t guard = 0;
    uint64_t scout = 0;
    uint64_t cart = 0;
    const ng_setting view[] = {ng_word("view", "radius"), ng_whole("view_limit", 100)};
    const ng_setting of_guard[] = {ng_whole("tag", GUARD), ng_number("radius", 10)};
    const ng_setting of_scout[] = {ng_whole("tag", SCOUT)};
    const ng_setting of_cart[] = {ng_whole("tag", CART)};
    check(ng_add_map(engine, (ng_point){200, 200}, view, 2, &camp));
    check(ng_spawn(engine, NG_ENTITY_KIND_MONSTER, camp, (ng_point){100, 60}, of_guard, 2, &guard));
    check(ng_spawn(engine, NG_ENTITY_KIND_PLAYER, camp, (ng_point){60, 60}, of_scout, 1, &scout));
    check(ng_spawn(engine, NG_ENTITY_KIND_OBJECT, camp, (ng_point){55, 60}, of_cart, 1, &cart));

    for (int tick = 0; tick < 3; tick++) {
        const float x = 60 + (40 * (float)tick);
        const ng_step steps[] = {{scout, ng_xy(x, 60)}, {cart, ng_xy(x - 5, 60)}};
        const ng_events *events = NULL;
        check(ng_move_many(engine, steps, 2));
        check(ng_tick(engine, &events));
        for (size_t i = 0; i < events->alert_count; i++) {
            if (events->alerts[i].kind == NG_ALERT_KIND_SPOTTED) {
                printf("monster %" PRIu64 " spotted %" PRIu64 "\n", events->alerts[i].observer.tag,
                       events->alerts[i].subject.tag);
            }
        }
        tell_clients(events);
    }
    check(ng_engine_free(engine));
    return 0;
}
