// The C interface, one promise at a time.

#include <math.h>
#include <string.h>

#include "expect.h"

#define SETTINGS(...) (ng_setting[]){__VA_ARGS__}, sizeof((ng_setting[]){__VA_ARGS__}) / sizeof(ng_setting)
#define REFUSED(call, status, words) EXPECT((call) == NG_STATUS_##status && strstr(ng_last_error(), words))
#define AT(x, y) ((ng_point){x, y})

typedef struct {
    ng_engine *engine;
    uint64_t map, guard, ada;
    const ng_events *events;
} world;

static world open_world(void) {
    world w = {0};
    OK(ng_engine_new(SETTINGS(ng_flag("verify", true), ng_number("tick_rate", 20)), &w.engine));
    OK(ng_add_map(w.engine, AT(100, 100),
                  SETTINGS(ng_list("walls", (float[]){50, 0, 51, 90}, 4),
                           ng_list("update_rings", (float[]){15, 1, 30, 2}, 4)),
                  &w.map));
    OK(ng_spawn(w.engine, NG_ENTITY_KIND_MONSTER, w.map, AT(10, 10),
                SETTINGS(ng_whole("tag", UINT64_MAX), ng_flag("ask_host", true), ng_flag("hears", true),
                         ng_whole("radius", 12)),
                &w.guard));
    OK(ng_spawn(w.engine, NG_ENTITY_KIND_PLAYER, w.map, AT(15, 10),
                SETTINGS(ng_number("tag", 7), ng_list("layers", (float[]){0, 3}, 2)), &w.ada));
    return w;
}

static int32_t is_clear(void *context, const ng_sightline *line) {
    (void)context;
    (void)line;
    return 1;
}

static bool alerted(world *w, ng_alert_kind kind, ng_reason reason) {
    OK(ng_tick_with(w->engine, is_clear, NULL, &w->events));
    for (size_t i = 0; i < w->events->alert_count; i++) {
        if (w->events->alerts[i].kind == kind && w->events->alerts[i].reason == reason) {
            return true;
        }
    }
    return false;
}

static void bad_arguments_are_errors_and_change_nothing(void) {
    world w = open_world();
    uint64_t id = 0;
    ng_engine *none = NULL;
    size_t count = 0;
    REFUSED(ng_despawn(NULL, w.ada), BAD_ARGUMENT, "engine is null");
    REFUSED(ng_spawn(w.engine, NG_ENTITY_KIND_PLAYER, w.map, AT(1, 1), NULL, 0, NULL), BAD_ARGUMENT,
            "entity is null");
    REFUSED(ng_spawn(w.engine, 9, w.map, AT(1, 1), NULL, 0, &id), BAD_ARGUMENT, "kind has no value 9");
    REFUSED(ng_spawn(w.engine, NG_ENTITY_KIND_PLAYER, 0, AT(1, 1), NULL, 0, &id), UNKNOWN_MAP, "map");
    REFUSED(ng_force(w.engine, w.ada, w.guard, 0), BAD_ARGUMENT, "visibility");
    REFUSED(ng_set_wall(w.engine, w.map, ((ng_area){0, 0, 1, 1}), 4, true), BAD_ARGUMENT, "obstacle");
    REFUSED(ng_set(w.engine, w.ada, NULL, 1), BAD_ARGUMENT, "settings is null");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_flag("\xFF", true))), BAD_ARGUMENT, "not UTF-8");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS((ng_setting){.key = "speed"})), BAD_ARGUMENT, "sort of speed");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_flag("sped", true))), INVALID_VALUE, "no setting \"sped\"");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_flag("speed", true))), INVALID_VALUE, "speed takes a number");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_number("level", 1.5))), INVALID_VALUE, "whole number");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_list("layers", (float[]){256}, 1))), INVALID_VALUE, "256");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_list("path", (float[]){1, 2, 3}, 3))), INVALID_VALUE,
            "groups of 2");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_number("radius", 1))), WRONG_KIND, "radius");
    REFUSED(ng_move(w.engine, w.ada, ng_xy(NAN, 1)), INVALID_VALUE, "finite");
    REFUSED(ng_move(w.engine, w.ada, ((ng_pose){.x = 1, .y = 1, .z = 5})), BAD_ARGUMENT, "has_z");
    REFUSED(ng_despawn(w.engine, w.map), UNKNOWN_ENTITY, "a map");
    REFUSED(ng_remove_map(w.engine, w.guard), UNKNOWN_MAP, "not in the world");
    REFUSED(ng_move_many(w.engine, ((ng_step[]){{w.ada, ng_xy(99, 99)}, {w.ada, ng_xy(-1, 0)}}), 2), OFF_MAP,
            "move 1");
    REFUSED(ng_move_many(w.engine, (ng_step[1]){0}, SIZE_MAX), BAD_ARGUMENT, "cannot have");
    REFUSED(ng_remove_map(w.engine, w.map), NOT_NOW, "players");
    REFUSED(ng_tick(w.engine, NULL), BAD_ARGUMENT, "events");
    REFUSED(ng_engine_new(SETTINGS(ng_whole("threads", 257)), &none), INVALID_VALUE, "threads");
    REFUSED(ng_counter(w.engine, "goblins", &id), INVALID_VALUE, "goblins");

    EXPECT(alerted(&w, NG_ALERT_KIND_SPOTTED, NG_REASON_SIGHT) && w.events->tick == 1);
    EXPECT(w.events->alerts[0].observer.tag == UINT64_MAX && w.events->alerts[0].subject.id == w.ada);
    OK(ng_counter(w.engine, "players", &id));
    EXPECT(id == 1);
    OK(ng_despawn(w.engine, w.ada));
    EXPECT(alerted(&w, NG_ALERT_KIND_LOST, NG_REASON_DESPAWN));
    REFUSED(ng_walk(w.engine, w.ada, ng_xy(1, 1)), UNKNOWN_ENTITY, "removed");
    REFUSED(ng_view_of(w.engine, w.ada, NULL, 0, &count), UNKNOWN_ENTITY, "removed");
    OK(ng_engine_free(w.engine));
    OK(ng_engine_free(none));
}

static void commands_reach_the_engine(void) {
    world w = open_world();
    ng_entity_info info;
    OK(ng_set(w.engine, w.guard,
              SETTINGS(ng_flag("chase", true), ng_number("speed", 0), ng_number("radius", 0))));
    OK(ng_provoke(w.engine, w.guard, w.ada));
    OK(ng_target(w.engine, w.guard, w.ada));
    OK(ng_push(w.engine, w.guard, ng_xyz(11, 10, 2)));
    EXPECT(alerted(&w, NG_ALERT_KIND_ENGAGED, NG_REASON_ORDERED));
    OK(ng_get(w.engine, w.guard, &info));
    EXPECT(info.target == w.ada && info.entity.at.x == 11 && info.entity.at.z == 2);
    OK(ng_noise(w.engine, w.map, ((ng_point3){10, 10, 0}), 5, 0));
    EXPECT(alerted(&w, NG_ALERT_KIND_HEARD, NG_REASON_NONE) && w.events->alerts[0].subject.id == 0);
    OK(ng_forget(w.engine, w.guard, w.ada, INFINITY));
    OK(ng_force(w.engine, w.ada, w.guard, NG_VISIBILITY_HIDE));
    EXPECT(alerted(&w, NG_ALERT_KIND_LOST, NG_REASON_HIDDEN));
    EXPECT(w.events->view_count == 1 && w.events->views[0].disappeared[0].reason == NG_REASON_HIDDEN);
    OK(ng_attach(w.engine, w.ada, w.guard, ((ng_point3){0, 0, 1})));
    OK(ng_get(w.engine, w.ada, &info));
    EXPECT(info.parent == w.guard);
    OK(ng_detach(w.engine, w.ada));
    OK(ng_set_wall(w.engine, w.map, ((ng_area){50, 90, 51, 100}), NG_OBSTACLE_BARRIER, true));
    OK(ng_move_many(w.engine, ((ng_step[]){{w.ada, ng_xyz(40, 95, 3)}}), 1));
    OK(ng_walk(w.engine, w.ada, ng_xy(60, 95)));
    EXPECT(alerted(&w, NG_ALERT_KIND_BLOCKED, NG_REASON_NONE));
    OK(ng_engine_free(w.engine));
}

static void queries_fill_arrays_and_say_when_those_are_short(void) {
    world w = open_world();
    ng_entity found[2];
    ng_point3 route[8];
    size_t count = 0;
    uint64_t id = 0;
    bool clear = true;
    const char *why = NULL;
    const ng_filter all = {0};
    OK(ng_tick_with(w.engine, is_clear, NULL, &w.events));
    REFUSED(ng_within(w.engine, w.map, AT(10, 10), 9, all, found, 1, &count), TOO_SMALL, "2 items");
    EXPECT(count == 2);
    OK(ng_inside(w.engine, w.map, ((ng_area){0, 0, 20, 20}), ((ng_filter){.layers = 8}), found, 2, &count));
    EXPECT(count == 1 && found[0].tag == 7 && found[0].kind == NG_ENTITY_KIND_PLAYER &&
           found[0].map == w.map);
    OK(ng_within_sphere(w.engine, w.map, ((ng_point3){10, 10, 8}), 9, all, found, 2, &count));
    EXPECT(count == 1 && found[0].id == w.guard);
    OK(ng_nearest(w.engine, w.map, AT(10, 10), ((ng_filter){.except = w.guard}), &id));
    EXPECT(id == w.ada);
    REFUSED(ng_nearest(w.engine, w.map, AT(1, 1), ((ng_filter){.kind = 4}), &id), BAD_ARGUMENT, "kind");
    OK(ng_spotted_by(w.engine, w.guard, found, 2, &count));
    EXPECT(count == 1 && found[0].id == w.ada);
    OK(ng_line_of_sight(w.engine, w.map, ng_xy(40, 5), ng_xy(60, 5), &clear));
    OK(ng_route(w.engine, w.map, ng_xy(40, 5), ng_xy(60, 5), route, 8, &count));
    EXPECT(!clear && count > 1 && route[count - 1].x == 60);
    OK(ng_explain(w.engine, w.guard, w.ada, &why));
    EXPECT(strstr(why, "yes distance") && strstr(why, "verdict: yes"));
    OK(ng_engine_free(w.engine));
}

static void settings_can_be_read_and_unset(void) {
    world w = open_world();
    const ng_setting *settings = NULL;
    size_t count = 0;
    int checked = 0;
    OK(ng_set(w.engine, w.guard, SETTINGS(ng_whole("pack", 4), ng_number("memory", 2))));
    OK(ng_set(w.engine, w.guard, SETTINGS(ng_unset("pack"))));
    OK(ng_get_settings(w.engine, w.guard, &settings, &count));
    for (const ng_setting *it = settings; it < settings + count; it++) {
        checked += strcmp(it->key, "pack") == 0 && it->sort == NG_SORT_UNSET;
        checked += strcmp(it->key, "memory") == 0 && it->number == 2;
        checked += strcmp(it->key, "layers") == 0 && it->count == 1 && it->list[0] == 0;
    }
    EXPECT(checked == 3);
    OK(ng_spawn(w.engine, NG_ENTITY_KIND_MONSTER, w.map, AT(1, 1), settings, count, &w.guard));
    OK(ng_engine_free(w.engine));
}

static int32_t block(void *context, const ng_sightline *line) {
    const world *w = context;
    EXPECT(line->observer.id == w->guard && line->to.x == 15 && line->map == w->map);
    REFUSED(ng_despawn(w->engine, w->ada), BUSY, "another call");
    REFUSED(ng_engine_free(w->engine), BUSY, "another call");
    return 0;
}

static int32_t give_up(void *context, const ng_sightline *line) {
    (void)context;
    (void)line;
    return -1;
}

static void the_veto_blocks_and_may_give_up(void) {
    world w = open_world();
    REFUSED(ng_tick(w.engine, &w.events), NOT_NOW, "ask_host");
    REFUSED(ng_tick_with(w.engine, NULL, NULL, &w.events), BAD_ARGUMENT, "veto");
    OK(ng_tick_with(w.engine, block, &w, &w.events));
    EXPECT(w.events->alert_count == 0);
    REFUSED(ng_tick_with(w.engine, give_up, NULL, &w.events), PANIC, "the veto gave up");
    REFUSED(ng_despawn(w.engine, w.ada), PANIC, "the veto gave up");
    OK(ng_engine_free(w.engine));
}

static void worlds_maps_and_entities_travel(void) {
    world w = open_world();
    world copy = w;
    ng_bytes save;
    ng_arrival arrival;
    uint64_t ada = 0;
    OK(ng_tick_with(w.engine, is_clear, NULL, &w.events));
    OK(ng_save(w.engine, &save));
    REFUSED(ng_engine_restore(((ng_bytes){save.data, save.size - 1}), NULL, 0, &copy.engine), BAD_SAVE,
            "cut");
    OK(ng_engine_restore(save, SETTINGS(ng_number("record", 10)), &copy.engine));
    REFUSED(ng_save_recording(copy.engine, &save), NOT_NOW, "first tick");
    OK(ng_take_entity(copy.engine, w.ada, &save));
    EXPECT(alerted(&copy, NG_ALERT_KIND_LOST, NG_REASON_MAP) && copy.events->tick == 2);
    OK(ng_put_entity(copy.engine, save, w.map, AT(90, 90), &arrival));
    OK(ng_find(copy.engine, 7, &ada));
    EXPECT(arrival.entity_count == 1 && arrival.entities[0].before == w.ada &&
           arrival.entities[0].now == ada);
    OK(ng_take_map(w.engine, w.map, &save));
    OK(ng_put_map(copy.engine, save, &arrival));
    EXPECT(arrival.entity_count == 2 && arrival.map != w.map);
    OK(ng_engine_free(w.engine));
    OK(ng_engine_free(copy.engine));
}

static int32_t ramp_height(void *context, ng_point at, float around, float *height) {
    (void)context;
    (void)around;
    *height = at.x / 2;
    return 1;
}

static int32_t foggy(void *context, ng_point3 from, ng_point3 to) {
    (void)from;
    (void)to;
    return *(int32_t *)context;
}

static void let_go(void *context) { *(int32_t *)context = 7; }

static void a_ground_gives_heights_and_lines_and_is_needed_to_restore(void) {
    ng_engine *engine = NULL;
    ng_engine *copy = NULL;
    ng_ground *ground = NULL;
    uint64_t map = 0;
    uint64_t guard = 0;
    int32_t is_day = 1;
    bool clear = false;
    ng_entity_info info;
    ng_bytes save;
    const ng_events *events = NULL;
    OK(ng_ground_new(5, &is_day, ramp_height, foggy, NULL, let_go, false, &ground));
    OK(ng_engine_new(NULL, 0, &engine));
    OK(ng_add_map(engine, AT(50, 50), SETTINGS(ng_on_ground(ground)), &map));
    OK(ng_spawn(engine, NG_ENTITY_KIND_MONSTER, map, AT(10, 10),
                SETTINGS(ng_number("speed", 40), ng_places("path", (ng_point3[]){{30, 10, 15}}, 1)), &guard));
    OK(ng_tick(engine, &events));
    OK(ng_get(engine, guard, &info));
    EXPECT(info.entity.at.x == 12 && info.entity.at.z == 6);
    is_day = 0;
    OK(ng_ground_changed(engine, map, (ng_area){0, 0, 50, 50}));
    OK(ng_line_of_sight(engine, map, ng_xy(1, 1), ng_xy(2, 2), &clear));
    EXPECT(!clear);
    OK(ng_save(engine, &save));
    REFUSED(ng_engine_restore(save, NULL, 0, &copy), BAD_SAVE, "ground");
    OK(ng_engine_restore(save, SETTINGS(ng_on_ground(ground)), &copy));
    OK(ng_ground_free(ground));
    OK(ng_engine_free(engine));
    EXPECT(is_day == 0);
    OK(ng_engine_free(copy));
    EXPECT(is_day == 7);
}

static void errors_and_warnings_have_the_names_and_numbers_of_c(void) {
    world w = open_world();
    const char *warning = NULL;
    REFUSED(ng_tick(w.engine, &w.events), NOT_NOW, "use ng_tick_with(), or");
    REFUSED(ng_set(w.engine, w.ada, SETTINGS(ng_flag("speed", true))), INVALID_VALUE, "a number, not true");

    OK(ng_keep_warnings(w.engine));
    OK(ng_set(w.engine, w.guard, SETTINGS(ng_number("help_radius", 9))));
    REFUSED(ng_next_warning(w.engine, 9, &warning), BAD_ARGUMENT, "language");
    OK(ng_next_warning(w.engine, NG_LANGUAGE_C, &warning));
    EXPECT(strncmp(warning, "entity ", 7) == 0 && strtoull(warning + 7, NULL, 10) == w.guard);
    EXPECT(strstr(warning, ": help_radius has no effect without chase"));
    OK(ng_next_warning(w.engine, NG_LANGUAGE_C, &warning));
    EXPECT(warning == NULL);

    OK(ng_despawn(w.engine, w.guard));
    REFUSED(ng_detach(w.engine, w.guard), UNKNOWN_ENTITY, " is not in the world");
    EXPECT(strtoull(ng_last_error() + strlen("entity "), NULL, 10) == w.guard);
    OK(ng_engine_free(w.engine));
}

static void frames_carry_data_and_messages(void) {
    world w = {0};
    const ng_bytes hello = {(const uint8_t *)"hello", 5};
    uint8_t data[8];
    size_t count = 0;
    OK(ng_engine_new(SETTINGS(ng_flag("frames", true)), &w.engine));
    OK(ng_add_map(w.engine, AT(100, 100), NULL, 0, &w.map));
    OK(ng_spawn(w.engine, NG_ENTITY_KIND_PLAYER, w.map, AT(1, 1), NULL, 0, &w.ada));
    OK(ng_set_data(w.engine, w.ada, 7, hello));
    REFUSED(ng_set_data(w.engine, w.ada, 8, hello), INVALID_VALUE, "slot");
    OK(ng_say(w.engine, w.ada, hello));
    OK(ng_tick(w.engine, &w.events));
    EXPECT(w.events->frame_count == 1);
    const ng_frame *frame = w.events->frames;
    EXPECT(frame->viewer.id == w.ada && memcmp(frame->data + frame->size - 5, "hello", 5) == 0);
    OK(ng_data_of(w.engine, w.ada, 7, data, sizeof data, &count));
    EXPECT(count == 5 && data[4] == 'o');
    OK(ng_tick(w.engine, &w.events));
    EXPECT(w.events->frame_count == 0);
    OK(ng_engine_free(w.engine));
}

static void a_file_fills_an_engine(void) {
    world w = {0};
    ng_world_file *file = NULL;
    const ng_file_contents *all = NULL;
    uint64_t entities[5];
    ng_entity_info info;
    REFUSED(ng_world_file_open("no_such_map.tmx", 1, false, &file), BAD_FILE, "no_such_map.tmx: ");
    OK(ng_world_file_open(getenv("NINEGRID_KEEP"), 1, false, &file));
    OK(ng_world_file_contents(file, &all));
    EXPECT(all->map_count == 1 && all->spawn_count == 5 && strcmp(all->spawns[1].name, "watchman-1") == 0);
    OK(ng_engine_new(all->engine_settings, all->engine_setting_count, &w.engine));
    REFUSED(ng_spawn_all(w.engine, file, SETTINGS(ng_number("view_radius", -1)), NULL, NULL), INVALID_VALUE,
            "view_radius");
    OK(ng_spawn_all(w.engine, file, NULL, 0, &w.map, entities));
    OK(ng_get(w.engine, entities[0], &info));
    EXPECT(info.entity.tag == 1 && info.entity.at.z == all->spawns[0].z && info.entity.at.z > 3);
    OK(ng_respawn(w.engine, file, 2, w.map, &w.guard));
    OK(ng_world_file_free(file));
    OK(ng_tick(w.engine, &w.events));
    OK(ng_engine_free(w.engine));
}

// The script that runs this looks for it on standard error.
static void a_warning_is_printed_by_default(void) {
    world w = open_world();
    OK(ng_set(w.engine, w.guard, SETTINGS(ng_number("leash", 9))));
    OK(ng_engine_free(w.engine));
}

int main(void) {
    EXPECT(strcmp(ng_version(), VERSION) == 0);
    bad_arguments_are_errors_and_change_nothing();
    errors_and_warnings_have_the_names_and_numbers_of_c();
    a_warning_is_printed_by_default();
    a_file_fills_an_engine();
    commands_reach_the_engine();
    frames_carry_data_and_messages();
    queries_fill_arrays_and_say_when_those_are_short();
    settings_can_be_read_and_unset();
    the_veto_blocks_and_may_give_up();
    worlds_maps_and_entities_travel();
    a_ground_gives_heights_and_lines_and_is_needed_to_restore();
    return 0;
}
