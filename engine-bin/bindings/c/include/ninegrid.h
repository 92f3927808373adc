/*
 * The C interface of ninegrid, for a host with its own loop.
 *
 * Errors. Each call returns a status. Unless that is NG_STATUS_OK, ng_last_error() has the message,
 * and the call has changed nothing. Only a tick that fails, or NG_STATUS_PANIC, fails the engine:
 * every later call then fails too, and it can only be freed. A null pointer, a stale id, an unknown
 * enum value and text that is not UTF-8 are errors. No panic leaves the library.
 *
 * Lists. A call that fills an array sets `count` to the length of the whole answer, also when it returns
 * NG_STATUS_TOO_SMALL. Entities come in no promised order, unless the call says so.
 *
 * Warnings. A setting that can have no effect is told of on standard error: see ng_keep_warnings().
 *
 * Ownership. The host frees engines, grounds and files, and nothing else. What it passes in is copied before the
 * call returns. Pointers that it is given belong to the engine, and each function says for how long.
 * A pointer that is not null must be valid for what it names, and text ends in a zero byte. An array
 * may be null if its count is 0.
 *
 * Threads. Any thread may use an engine, one at a time. A call that overlaps another, or that comes
 * from the veto, returns NG_STATUS_BUSY. No call may overlap ng_engine_free(). Engines share nothing.
 *
 * Ids. Entities and maps are 64-bit numbers, and 0 is none. An id is good for its own engine and for
 * those restored from its saves. Another engine may take it for one of its own.
 *
 * Later releases. They add functions, settings, counters and enum values, and fields at the end of
 * ng_events and ng_route_query. No other struct changes its size or moves a field. Ignore kinds of alert that you do not know.
 *
 * Generated from the Rust source. Do not edit.
 */

#ifndef NINEGRID_H
#define NINEGRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended.
enum ng_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // All well.
    NG_STATUS_OK = 0,
    // A pointer is null or misaligned, text is not UTF-8, or an enum value is unknown.
    NG_STATUS_BAD_ARGUMENT = 1,
    // A number, a key or a combination of settings makes no sense.
    NG_STATUS_INVALID_VALUE = 2,
    // The entity was despawned, or never was.
    NG_STATUS_UNKNOWN_ENTITY = 3,
    // The map was removed, or never was.
    NG_STATUS_UNKNOWN_MAP = 4,
    // The call or setting is for another kind of entity.
    NG_STATUS_WRONG_KIND = 5,
    // The place is outside the map.
    NG_STATUS_OFF_MAP = 6,
    // The world is not in a state that allows the call.
    NG_STATUS_NOT_NOW = 7,
    // A number or a count would pass its limit.
    NG_STATUS_LIMIT = 8,
    // The query needs a setting of the engine that is off.
    NG_STATUS_NOT_ENABLED = 9,
    // The answer does not fit the array. The count says how long that must be.
    NG_STATUS_TOO_SMALL = 10,
    // A save is cut short, damaged, of another sort, or from a newer release.
    NG_STATUS_BAD_SAVE = 11,
    // The engine is in another call.
    NG_STATUS_BUSY = 12,
    // A tick differed from the all-pairs reference. The engine has failed.
    NG_STATUS_MISMATCH = 14,
    // The library panicked, a thread could not start, or a callback gave up. The engine has failed.
    NG_STATUS_PANIC = 15,
    // A world's file cannot be read. The message has a line for each problem, with its place.
    NG_STATUS_BAD_FILE = 16,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_status ng_status;
#else
typedef uint32_t ng_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an alert says.
enum ng_alert_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The monster no longer has the subject spotted.
    NG_ALERT_KIND_LOST = 1,
    // The chaser dropped its target.
    NG_ALERT_KIND_DISENGAGED = 2,
    // The chaser is back where its fight began.
    NG_ALERT_KIND_HOME = 3,
    // The walker came to the end of a walk.
    NG_ALERT_KIND_ARRIVED = 4,
    // The walker has no route to the goal of its walk, or to its next waypoint.
    NG_ALERT_KIND_BLOCKED = 5,
    // The monster spotted the subject.
    NG_ALERT_KIND_SPOTTED = 6,
    // The chaser took the subject as its target.
    NG_ALERT_KIND_ENGAGED = 7,
    // The chaser came within reach of its target.
    NG_ALERT_KIND_REACHED = 8,
    // The monster sees the subject, and spots it if that lasts for its notice_time.
    NG_ALERT_KIND_SUSPECTS = 9,
    // The monster no longer suspects the subject, and has not spotted it.
    NG_ALERT_KIND_DISMISSED = 10,
    // The subject came into the trigger's area.
    NG_ALERT_KIND_ENTERED = 11,
    // The subject is no longer in the trigger's area.
    NG_ALERT_KIND_EXITED = 12,
    // The monster heard a noise. The subject is who made it, if that was named.
    NG_ALERT_KIND_HEARD = 13,
    // The chaser ignored a provocation by the subject, so the host should void its damage.
    NG_ALERT_KIND_EVADES = 14,
    // The chaser set off home, so the host can reset it.
    NG_ALERT_KIND_RETURNING = 15,
    // The target that the chaser had reached is a quarter beyond its reach, or the line to it is barred.
    NG_ALERT_KIND_OUT_OF_REACH = 16,
    // An advance did not get where it was asked to.
    NG_ALERT_KIND_CUT_SHORT = 17,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_alert_kind ng_alert_kind;
#else
typedef uint32_t ng_alert_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why something began or ended.
enum ng_reason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The event has no reason.
    NG_REASON_NONE = 0,
    // The monster saw the subject.
    NG_REASON_SIGHT = 1,
    // The host called provoke.
    NG_REASON_PROVOKED = 2,
    // An ally called for help.
    NG_REASON_HELP = 3,
    // The host named a target, or moved the chaser.
    NG_REASON_ORDERED = 4,
    // The subject was spawned in this tick.
    NG_REASON_SPAWN = 5,
    // The subject came into view.
    NG_REASON_VIEW = 6,
    // One of the two was removed.
    NG_REASON_DESPAWN = 7,
    // One of the two changed map.
    NG_REASON_MAP = 8,
    // The subject is hidden, on a layer the observer does not see, or no longer watched for.
    NG_REASON_HIDDEN = 9,
    // The chaser or its target passed the leash; or, having given up, it spots nobody.
    NG_REASON_LEASH = 10,
    // The two are too far apart.
    NG_REASON_RANGE = 11,
    // A wall is between the two.
    NG_REASON_WALL = 12,
    // The chaser lost its target.
    NG_REASON_LOST = 13,
    // Others took its place under a view limit or a sight limit.
    NG_REASON_CROWD = 14,
    // The monster did not see the subject for long enough.
    NG_REASON_UNSEEN = 15,
    // What the subject is attached to is not in view.
    NG_REASON_PARENT = 16,
    // The host called resend.
    NG_REASON_RESEND = 17,
    // The chaser has no route to the subject.
    NG_REASON_NO_ROUTE = 18,
    // Another subject has more threat.
    NG_REASON_THREAT = 19,
    // The chaser has nobody left to fight.
    NG_REASON_DONE = 20,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_reason ng_reason;
#else
typedef uint32_t ng_reason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an entity is.
enum ng_entity_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Has a view, and is watched for by monsters.
    NG_ENTITY_KIND_PLAYER = 1,
    // Spots players, and the monsters it hunts.
    NG_ENTITY_KIND_MONSTER = 2,
    // Is seen: loot, a vendor, a portal. It may be a trigger, or see for a team.
    NG_ENTITY_KIND_OBJECT = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_entity_kind ng_entity_kind;
#else
typedef uint32_t ng_entity_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a monster is about.
enum ng_state
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // At its post, path or wander, following someone, or looking into a noise.
    NG_STATE_IDLE = 1,
    // In a fight, which need not have a target at every moment.
    NG_STATE_FIGHTING = 2,
    // Running from someone.
    NG_STATE_FLEEING = 3,
    // On its way home.
    NG_STATE_RETURNING = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_state ng_state;
#else
typedef uint32_t ng_state;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whose names for settings and calls a message uses.
enum ng_language
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Those of this header.
    NG_LANGUAGE_C = 1,
    // Those of ninegrid.hpp.
    NG_LANGUAGE_CPP = 2,
    // Those of the package for C#.
    NG_LANGUAGE_CSHARP = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_language ng_language;
#else
typedef uint32_t ng_language;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which field of a setting holds its value.
enum ng_sort
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // `number`. It also serves for a whole number.
    NG_SORT_NUMBER = 1,
    // `whole`. It also serves for any number.
    NG_SORT_WHOLE = 2,
    // `whole`: 0 for off, else on.
    NG_SORT_FLAG = 3,
    // `word`.
    NG_SORT_WORD = 4,
    // `count` numbers at `list`: layers or factions; or points, rings or rectangles, one after another.
    NG_SORT_LIST = 5,
    // None: the setting goes back to following its default.
    NG_SORT_UNSET = 6,
    // Like a list, of places that have three numbers each: a path with heights.
    NG_SORT_PLACES = 7,
    // `whole` is the address of an ng_ground.
    NG_SORT_GROUND = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_sort ng_sort;
#else
typedef uint32_t ng_sort;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An override of whether one player sees one entity.
enum ng_visibility
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // No override.
    NG_VISIBILITY_AUTO = 1,
    // Visible whenever both are on one map, hidden or not.
    NG_VISIBILITY_SHOW = 2,
    // Never visible.
    NG_VISIBILITY_HIDE = 3,
    // Visible at any distance whenever the pair is eligible.
    NG_VISIBILITY_FAR = 4,
    // Judged as if the subject were not hidden.
    NG_VISIBILITY_NEAR = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_visibility ng_visibility;
#else
typedef uint32_t ng_visibility;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a tile bars.
enum ng_obstacle
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Walking and sight.
    NG_OBSTACLE_WALL = 1,
    // Walking only.
    NG_OBSTACLE_BARRIER = 2,
    // Sight only.
    NG_OBSTACLE_SCREEN = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ng_obstacle ng_obstacle;
#else
typedef uint32_t ng_obstacle;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A world of maps and entities, and the means to advance it.
typedef struct ng_engine ng_engine;

// The floors and geometry of a level. Give it to maps with ng_on_ground(), and in the same way to an engine that is to
// take saves of such maps. Any number of maps and engines can share one.
typedef struct ng_ground ng_ground;

// The maps and spawns of a file, and of the files that it names. Any number of engines and threads can use one.
typedef struct ng_world_file ng_world_file;

// A place on the ground.
typedef struct {
    float x;
    float y;
} ng_point;

// A place with a height, which is z unless the engine has the setting `up` at "y".
typedef struct {
    float x;
    float y;
    float z;
} ng_point3;

// A rectangle, by two opposite corners.
typedef struct {
    float x0;
    float y0;
    float x1;
    float y1;
} ng_area;

// What a ground is asked for a route.
typedef struct {
    ng_point3 from;
    ng_point3 to;
    // If the goal cannot be got to, an end within this distance of it may do.
    float reach;
    // The map's walls, barriers and shut doors. A route that crosses one counts as none.
    const ng_area *walls;
    size_t wall_count;
    // For each wall, the lowest (x) and the highest (y) that a walker's feet are barred at. Most are infinite.
    const ng_point *wall_heights;
    // One for each corner that there is room for, all false. Set those to which an off-mesh link leads.
    bool *links;
} ng_route_query;

// One setting of an engine, a map or an entity. Those of maps and entities have the keys of scenario
// files, and an entity also has a `tag` of the host's own. Make one with ng_number() and its like.
typedef struct {
    const char *key;
    // An ng_sort.
    uint32_t sort;
    double number;
    uint64_t whole;
    const char *word;
    const float *list;
    size_t count;
} ng_setting;

// Where a move puts an entity. Make one with ng_xy() or ng_xyz(), and perhaps ng_facing().
typedef struct {
    float x;
    float y;
    float z;
    // In degrees.
    float facing;
    // Without it, z must be 0, x and y are on the ground, and the entity keeps its height.
    bool has_z;
    // Without it, facing must be 0, and the entity keeps its own.
    bool has_facing;
} ng_pose;

// One of many moves.
typedef struct {
    uint64_t entity;
    ng_pose to;
} ng_step;

// A move that was refused.
typedef struct {
    // Which of the steps.
    size_t index;
    ng_status status;
} ng_refusal;

// An entity as an event names it. The tag stays good after the entity is gone.
typedef struct {
    uint64_t id;
    uint64_t tag;
} ng_entity_ref;

// Something that a monster or a trigger noticed or did, or that befell a walker.
typedef struct {
    ng_alert_kind kind;
    ng_reason reason;
    ng_entity_ref observer;
    // Its id is 0 if the alert is about nobody.
    ng_entity_ref subject;
} ng_alert;

// One entity that a client must create or delete.
typedef struct {
    ng_entity_ref subject;
    ng_reason reason;
    // These are 0 in a delete.
    ng_point3 at;
    float facing;
    // What it is attached to, or 0.
    uint64_t parent;
} ng_change;

// Everything that one player's client must delete and create in a tick. Delete first.
typedef struct {
    ng_entity_ref viewer;
    const ng_change *disappeared;
    size_t disappeared_count;
    const ng_change *appeared;
    size_t appeared_count;
} ng_view_batch;

// The new place and facing of one entity.
typedef struct {
    ng_entity_ref subject;
    ng_point3 at;
    // From -180 to 180 degrees.
    float facing;
} ng_update;

// Every new place that one player's client must be sent in a tick.
typedef struct {
    ng_entity_ref viewer;
    const ng_update *moves;
    size_t move_count;
} ng_update_batch;

// All that one player's client must be told in a tick. Send the bytes as they are.
typedef struct {
    ng_entity_ref viewer;
    const uint8_t *data;
    size_t size;
} ng_frame;

// All that one tick has to tell.
typedef struct {
    // Ticks count from 1.
    uint64_t tick;
    // An observer's alerts stand together, its ends before its begins.
    const ng_alert *alerts;
    size_t alert_count;
    // Those of players that were removed come first.
    const ng_view_batch *views;
    size_t view_count;
    // None, unless the engine has the setting `updates`.
    const ng_update_batch *updates;
    size_t update_count;
    // None, unless the engine has the setting `frames`. Those of players that were removed come first.
    const ng_frame *frames;
    size_t frame_count;
} ng_events;

// What the veto is asked: is this line clear?
typedef struct {
    ng_entity_ref observer;
    ng_entity_ref subject;
    uint64_t map;
    ng_point3 from;
    ng_point3 to;
} ng_sightline;

// An entity, and where it is.
typedef struct {
    uint64_t id;
    uint64_t tag;
    uint64_t map;
    ng_entity_kind kind;
    ng_point3 at;
} ng_entity;

// An entity as it stands, commands since the latest tick included.
typedef struct {
    ng_entity entity;
    // What it is attached to, or 0.
    uint64_t parent;
    // A chaser's target, or 0.
    uint64_t target;
    // Where it faces, from -180 to 180 degrees.
    float facing;
    // Where it is going; or, with `host_moves`, where it wants to go.
    ng_point3 goal;
    bool has_goal;
    // Whether it is rooted or stunned, and whether it is stunned.
    bool is_held;
    bool is_stunned;
    ng_state state;
} ng_entity_info;

// A save, or the host's own bytes. A save that an engine gives lasts until that engine next saves or takes anything.
typedef struct {
    const uint8_t *data;
    size_t size;
} ng_bytes;

// Whom a spatial query takes. A field that is 0 takes everyone.
typedef struct {
    // An ng_entity_kind.
    uint32_t kind;
    // Those on any of these layers: bit n is layer n.
    uint64_t layers;
    // An entity to leave out.
    uint64_t except;
} ng_filter;

// Someone on whom a monster has threat.
typedef struct {
    ng_entity_ref subject;
    double amount;
} ng_threat;

// A straight line that the engine walks an entity along, at an even pace. For a stop, its two ends are the same.
typedef struct {
    ng_entity_ref walker;
    ng_point3 from;
    ng_point3 to;
    // In ticks: tick 7 runs from the time 6 to the time 7.
    double starts;
    double arrives;
    // It crosses an off-mesh link.
    bool is_link;
} ng_leg;

// An entity's id in the engine it came from, and in this one.
typedef struct {
    uint64_t before;
    uint64_t now;
} ng_renamed;

// What was put into an engine. The table lasts until the next map or entity is.
typedef struct {
    uint64_t map;
    const ng_renamed *entities;
    size_t entity_count;
} ng_arrival;

// An object of a Tiled map that is no spawn: a warp, a start, a region.
typedef struct {
    // Tiled's number for it, which is the value of a property that refers to it.
    uint32_t id;
    const char *name;
    // Its class.
    const char *kind;
    const char *layer;
    // The middle of its area.
    ng_point at;
    ng_area area;
    // The corners of a polygon or a polyline.
    const ng_point *points;
    size_t point_count;
    // Each a number, a flag or a word.
    const ng_setting *properties;
    size_t property_count;
} ng_file_marker;

// One map of a file.
typedef struct {
    const char *name;
    ng_area bounds;
    const ng_setting *properties;
    size_t property_count;
    const ng_file_marker *markers;
    size_t marker_count;
} ng_file_map;

// One entity of a file.
typedef struct {
    // The tag that it is spawned with: one more than its index.
    uint64_t tag;
    const char *name;
    // The file's word for its kind, such as "rat".
    const char *kind;
    ng_entity_kind entity_kind;
    // The index of its map.
    uint32_t map;
    // Where it is first spawned, and its height there.
    ng_point at;
    float z;
    // Around where it is scattered. For one that has one place, that point.
    ng_area area;
    // Those that its file names, and its tag. A waypoint's height is its third number.
    const ng_setting *settings;
    size_t setting_count;
    // The columns of its row, or the properties of its object, that are not settings. A table's are all words.
    const ng_setting *properties;
    size_t property_count;
} ng_file_spawn;

// All that a file holds. It lasts until the file is freed.
typedef struct {
    // For ng_engine_new() and ng_engine_restore(): a scenario's tick_rate and seed, and the grounds of its maps.
    const ng_setting *engine_settings;
    size_t engine_setting_count;
    const ng_file_map *maps;
    size_t map_count;
    const ng_file_spawn *spawns;
    size_t spawn_count;
    // What may not mean what it says: a line for each, with its place.
    const char *warnings;
} ng_file_contents;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message of the latest call on this thread that failed, as UTF-8. It lasts until the next does.
const char *ng_last_error(void);

// Like ng_last_error(), for a wrapper. `language` is an ng_language, and an unknown one is taken for C.
const char *ng_last_error_in(uint32_t language);

// Makes a ground of the host's own, which a save names by `fingerprint`: a hash of the level.
//
// `height` writes that of the floor at a place and returns 1, or returns 0 if one cannot stand there. Of several floors
// it takes the nearest to `around`. `is_clear` returns 1 if nothing is in the way of a line, and else 0. `route` writes
// the corners after the start, as many as fit, and returns how many there are, or 0 for no route. The route may end as
// near to the goal as a walker can get. With a null `route`, routes lead over the map's tiles.
//
// The same question must get the same answer until ng_ground_changed(). A negative answer fails the engine. Any
// thread may call them, one at a time unless `is_thread_safe`, and they must not call the library. `release` may be
// null; it is called once the ground is freed and no map or engine has it.
ng_status ng_ground_new(uint64_t fingerprint,
                        void *context,
                        int32_t (*height)(void *context, ng_point at, float around, float *height),
                        int32_t (*is_clear)(void *context, ng_point3 from, ng_point3 to),
                        int32_t (*route)(void *context,
                                         const ng_route_query *query,
                                         ng_point3 *corners,
                                         size_t capacity),
                        void (*release)(void *context),
                        bool is_thread_safe,
                        ng_ground **ground);

// Makes hills from `count` heights in rows of `columns`, from the low corner of the area to its high one, edges
// included. They block sight, and slopes of over `max_slope` degrees bar walking.
ng_status ng_ground_from_heights(ng_area area,
                                 const float *heights,
                                 size_t count,
                                 size_t columns,
                                 float max_slope,
                                 ng_ground **ground);

// Lets go of a ground. The maps and engines that have it keep it. Null is allowed.
ng_status ng_ground_free(ng_ground *ground);

// The library's version, as "MAJOR.MINOR.PATCH".
const char *ng_version(void);

// Makes an engine with no maps. Its settings, with their defaults, are the numbers tick_rate (20), seed
// (1), threads (2), record (0 seconds) and verify_one_in (1); the flags updates, frames and
// verify (off); the flag vector_kernel (on); and the word up ("z"), which says
// whether y or z is the height wherever a place is three numbers.
ng_status ng_engine_new(const ng_setting *settings, size_t count, ng_engine **engine);

// Frees an engine and all that it has lent, and joins its threads. Null is allowed.
ng_status ng_engine_free(ng_engine *engine);

// Has the engine's warnings wait for ng_next_warning(), in place of going to standard error. They come of
// ng_add_map(), ng_spawn(), ng_set() and ticks, and each sentence comes once, so few can wait.
ng_status ng_keep_warnings(ng_engine *engine);

// The oldest warning that waits, or null. `language` is an ng_language. The text lasts until this is next called.
ng_status ng_next_warning(ng_engine *engine,
                          uint32_t language,
                          const char **text);

// Adds a map, at any time.
ng_status ng_add_map(ng_engine *engine,
                     ng_point size,
                     const ng_setting *settings,
                     size_t count,
                     uint64_t *map);

// Blocks or opens the tiles whose centres lie in the area: a door. `obstacle` is an ng_obstacle, and
// what that does not bar stays as it is.
ng_status ng_set_wall(ng_engine *engine, uint64_t map, ng_area area, uint32_t obstacle, bool blocked);

// The same, for only the lines and walkers between two heights: a door on one storey.
ng_status ng_set_wall_between(ng_engine *engine,
                              uint64_t map,
                              ng_area area,
                              float low,
                              float high,
                              uint32_t obstacle,
                              bool blocked);

// Spawns an entity. `kind` is an ng_entity_kind.
ng_status ng_spawn(ng_engine *engine,
                   uint32_t kind,
                   uint64_t map,
                   ng_point at,
                   const ng_setting *settings,
                   size_t count,
                   uint64_t *entity);

// Changes these settings of an entity, and leaves the rest alone.
ng_status ng_set(ng_engine *engine, uint64_t entity, const ng_setting *settings, size_t count);

// Puts an entity anywhere on its map at once. It drops its path, wander or walk, and a chaser its fight.
ng_status ng_move(ng_engine *engine, uint64_t entity, ng_pose to);

// Like ng_move(), onto any map.
ng_status ng_move_to_map(ng_engine *engine, uint64_t entity, uint64_t map, ng_pose to);

// Makes many moves, in order. If any is refused, none is made, and ng_refusals() lists them.
ng_status ng_move_many(ng_engine *engine, const ng_step *steps, size_t count);

// Does ng_advance() for many, in order. If any is refused, none is made, and ng_refusals() lists them.
ng_status ng_advance_many(ng_engine *engine, const ng_step *steps, size_t count);

// Like ng_move_many(), but it makes every move that can be made, and counts the others in `refused`.
ng_status ng_move_each(ng_engine *engine, const ng_step *steps, size_t count, size_t *refused);

// The moves that the latest ng_move_many(), ng_move_each() or ng_advance_many() refused.
ng_status ng_refusals(ng_engine *engine, ng_refusal *found, size_t capacity, size_t *count);

// Like ng_provoke_with(), with no threat.
ng_status ng_provoke(ng_engine *engine, uint64_t monster, uint64_t by);

// Like ng_taunt(), for no time.
ng_status ng_target(ng_engine *engine, uint64_t chaser, uint64_t subject);

// Runs one tick. The events last until the next tick, so commands can be given while they are read.
ng_status ng_tick(ng_engine *engine, const ng_events **events);

// Like ng_tick(), for a host with a collision mesh of its own. The veto is asked about each pair of a
// monster with `ask_host` that passes every other rule: on this thread, at most once a tick, in an order that
// the commands alone decide. It returns 1 if the line is clear and 0 if not; anything else gives up, and
// fails the engine. It must return: no exception, no longjmp.
ng_status ng_tick_with(ng_engine *engine,
                       int32_t (*veto)(void *context, const ng_sightline *line),
                       void *context,
                       const ng_events **events);

// A figure of the latest tick. Counts: players, monsters, objects, sight_pairs, view_pairs, pairs_tested,
// pairs_possible, groups, marks, stale_marks, forced_pairs, slots, route_steps, route_backlog, resting and
// strolls.
// Nanoseconds: total_ns by the clock; work_ns over all threads, and chain_ns, its longest run of steps;
// commands_ns, movement_ns, publish_ns, sight_ns, marking_ns, view_ns, behaviour_ns and verify_ns.
ng_status ng_counter(ng_engine *engine, const char *name, uint64_t *value);

// An entity as it stands.
ng_status ng_get(ng_engine *engine, uint64_t entity, ng_entity_info *info);

// Every setting of an entity. They last until this is next called.
ng_status ng_get_settings(ng_engine *engine, uint64_t entity, const ng_setting **settings, size_t *count);

// The entity with this tag, or 0; of several, the earliest spawned.
ng_status ng_find(ng_engine *engine, uint64_t tag, uint64_t *entity);

// Every map.
ng_status ng_maps(ng_engine *engine, uint64_t *maps, size_t capacity, size_t *count);

// Why the pair was live in the latest tick, or not: a line for each rule, and the verdict.
// The text lasts until this is next called, and its wording may change.
ng_status ng_explain(ng_engine *engine, uint64_t observer, uint64_t subject, const char **text);

// Removes a map and despawns its monsters and objects, whose pairs end in the next tick. It is refused while
// players remain.
// `map`: The map.
ng_status ng_remove_map(ng_engine *engine, uint64_t map);

// Says that the host's own ground now answers otherwise within an area, so that lines and routes are asked
// for again.
// `map`: The map.
// `area`: The rectangle `[x0, y0, x1, y1]`.
ng_status ng_ground_changed(ng_engine *engine, uint64_t map, ng_area area);

// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
// `entity`: The entity.
ng_status ng_despawn(ng_engine *engine, uint64_t entity);

// Makes a move that a client asked for. It goes as far as the entity's `speed` allows, slides along walls
// and the edge of a navmesh, and keeps to the floor. One that ends elsewhere than asked has the alert
// `cut_short`.
// `entity`: The entity.
// `to`: Where its client says that it is. The height is the floor's to say.
ng_status ng_advance(ng_engine *engine, uint64_t entity, ng_pose to);

// Like a move, but its home, fight, path and wander go on: a knockback.
// `entity`: The entity.
// `to`: The place. A height or a facing that is left out stays.
ng_status ng_push(ng_engine *engine, uint64_t entity, ng_pose to);

// Has an entity walk to a place, around walls and along the floor, in place of its path or wander. That ends
// in an alert: arrived or blocked.
// `entity`: The entity.
// `to`: The goal. Without a height, it has the entity's own, or that of the nearest floor.
ng_status ng_walk(ng_engine *engine, uint64_t entity, ng_pose to);

// Roots an entity: the engine does not walk it for some seconds. It keeps its fight, home and path.
// `entity`: The entity.
// `seconds`: For how long; may be infinite. 0 frees it.
// `stun`: Whether it also does not turn, change its target or reach it.
ng_status ng_hold(ng_engine *engine, uint64_t entity, double seconds, bool stun);

// Has an entity run from another for some seconds, over open ground and within its leash. Then it goes on
// with its fight, path or wander.
// `entity`: Who runs.
// `from`: From whom.
// `seconds`: For how long; may be infinite. 0 ends a flight.
ng_status ng_flee(ng_engine *engine, uint64_t entity, uint64_t from, double seconds);

// Keeps an entity at a place by a leader, in place of its path or wander: a pet, an escort, a formation. In
// a fight it is a recall.
// `entity`: Who follows.
// `leader`: Whom it follows.
// `offset`: From the leader while that faces along the first axis. It turns with the leader.
ng_status ng_follow(ng_engine *engine, uint64_t entity, uint64_t leader, ng_point offset);

// Has a child carried by a parent, in place of its own walking or of another parent: a rider, a flag. It is
// in view when the parent is.
// `child`: What is carried.
// `parent`: What carries it.
// `offset`: From the parent's place.
ng_status ng_attach(ng_engine *engine, uint64_t child, uint64_t parent, ng_point3 offset);

// Leaves an entity where it stands, if it is attached.
// `child`: What is carried.
ng_status ng_detach(ng_engine *engine, uint64_t child);

// Overrides whether a player sees an entity, until that is set back to auto or either is removed.
// `viewer`: The player.
// `subject`: What it sees.
// `visibility`: The override. An ng_visibility.
ng_status ng_force(ng_engine *engine, uint64_t viewer, uint64_t subject, uint32_t visibility);

// For a client that has reconnected. The player's batch in the next tick has no deletes, and creates all
// that it knows, parents first.
// `player`: The player.
ng_status ng_resend(ng_engine *engine, uint64_t player);

// Puts the host's own bytes in one of an entity's slots: a look, a name, health. Frames carry them with
// every create, and to all who know the entity when they change.
// `entity`: The entity.
// `slot`: From 0 to 7.
// `bytes`: At most 1,024. None empties the slot.
ng_status ng_set_data(ng_engine *engine, uint64_t entity, uint8_t slot, ng_bytes bytes);

// Has the next tick's frames carry the host's own bytes once, to all who know an entity and to itself: a
// hit, a line of chat.
// `entity`: Who says it.
// `bytes`: At most 4,096.
ng_status ng_say(ng_engine *engine, uint64_t entity, ng_bytes bytes);

// Has a monster spot its attacker in the next tick, whatever the distance, cone, walls or grace, and adds to
// the attacker's threat. The attacker must be of a faction that it watches for.
// `monster`: The monster.
// `by`: Who provokes it.
// `threat`: Added to the threat of the pair; may be negative.
ng_status ng_provoke_with(ng_engine *engine, uint64_t monster, uint64_t by, double threat);

// Makes a noise. In the next tick each monster with `hears` within the radius hears it, walls or not, unless
// it is going home.
// `map`: The map.
// `at`: The place.
// `radius`: How far it is heard.
// `by`: Who made it. Then only those that watch for that one hear it. It may be 0.
ng_status ng_noise(ng_engine *engine, uint64_t map, ng_point3 at, float radius, uint64_t by);

// Has a monster not watch for a subject in the next tick, nor for some seconds after: feigned death,
// vanishing.
// `monster`: The monster.
// `subject`: Whom it does not watch for.
// `seconds`: For how long after the next tick; may be infinite.
ng_status ng_forget(ng_engine *engine, uint64_t monster, uint64_t subject, double seconds);

// Has a chaser take someone that it has spotted as its target, whose threat rises to the highest. For some
// seconds no threat draws it off: a taunt.
// `chaser`: The chaser.
// `subject`: Someone that it has spotted.
// `seconds`: For how long no threat draws it off.
ng_status ng_taunt(ng_engine *engine, uint64_t chaser, uint64_t subject, double seconds);

// Every entity, as of the latest tick.
ng_status ng_entities(ng_engine *engine, ng_entity *found, size_t capacity, size_t *count);

// The entities that walked, were moved or turned in the latest tick.
ng_status ng_moved(ng_engine *engine, ng_entity *found, size_t capacity, size_t *count);

// The players whose clients know an entity, as of the latest tick.
// `entity`: The entity.
ng_status ng_viewers_of(ng_engine *engine, uint64_t entity, ng_entity *found, size_t capacity, size_t *count);

// All that a player's client knows as of the latest tick, parents first.
// `player`: The player.
ng_status ng_view_of(ng_engine *engine, uint64_t player, ng_entity *found, size_t capacity, size_t *count);

// Whom a player's client means by a number from its frames, as of the latest tick. That is nobody, unless it
// is the player itself or one that its client knows. 0 is none.
// `player`: The player.
// `frame_id`: The number.
ng_status ng_known_as(ng_engine *engine, uint64_t player, uint32_t frame_id, uint64_t *found);

// The number by which frames name an entity, for as long as it stays on its map.
// `entity`: The entity.
ng_status ng_frame_id(ng_engine *engine, uint64_t entity, uint32_t *found);

// The bytes in one of an entity's slots of data.
// `entity`: The entity.
// `slot`: From 0 to 7.
ng_status ng_data_of(ng_engine *engine,
                     uint64_t entity,
                     uint8_t slot,
                     uint8_t *found,
                     size_t capacity,
                     size_t *count);

// Whom a monster has spotted, or who is inside a trigger, as of the latest tick.
// `monster`: The monster or trigger.
ng_status ng_spotted_by(ng_engine *engine,
                        uint64_t monster,
                        ng_entity *found,
                        size_t capacity,
                        size_t *count);

// Those within a circle as of the latest tick; or a sphere, where the centre can have a height and has one.
// `map`: The map.
// `centre`: The centre.
// `radius`: How far to look.
// `filter`: Whom to take.
ng_status ng_within(ng_engine *engine,
                    uint64_t map,
                    ng_point centre,
                    float radius,
                    ng_filter filter,
                    ng_entity *found,
                    size_t capacity,
                    size_t *count);

// Those within a sphere, as of the latest tick.
// `map`: The map.
// `centre`: The centre.
// `radius`: How far to look.
// `filter`: Whom to take.
ng_status ng_within_sphere(ng_engine *engine,
                           uint64_t map,
                           ng_point3 centre,
                           float radius,
                           ng_filter filter,
                           ng_entity *found,
                           size_t capacity,
                           size_t *count);

// Those that a cone on the ground touches, as of the latest tick: a swing or a breath.
// `map`: The map.
// `apex`: Its apex.
// `facing`: Which way it opens, in degrees.
// `fov`: How wide it opens, from 0 to 360 degrees.
// `radius`: How long it is.
// `filter`: Whom to take.
ng_status ng_within_cone(ng_engine *engine,
                         uint64_t map,
                         ng_point apex,
                         float facing,
                         float fov,
                         float radius,
                         ng_filter filter,
                         ng_entity *found,
                         size_t capacity,
                         size_t *count);

// Those that a line of some width touches, the nearest first, as of the latest tick: a shot or a charge.
// `map`: The map.
// `from`: The start.
// `to`: The end.
// `width`: How wide it is.
// `filter`: Whom to take.
ng_status ng_along(ng_engine *engine,
                   uint64_t map,
                   ng_point from,
                   ng_point to,
                   float width,
                   ng_filter filter,
                   ng_entity *found,
                   size_t capacity,
                   size_t *count);

// Those inside a rectangle, as of the latest tick.
// `map`: The map.
// `area`: The rectangle `[x0, y0, x1, y1]`.
// `filter`: Whom to take.
ng_status ng_inside(ng_engine *engine,
                    uint64_t map,
                    ng_area area,
                    ng_filter filter,
                    ng_entity *found,
                    size_t capacity,
                    size_t *count);

// The nearest on the ground, if there is one, as of the latest tick. 0 is none.
// `map`: The map.
// `to`: The place.
// `filter`: Whom to take.
ng_status ng_nearest(ng_engine *engine, uint64_t map, ng_point to, ng_filter filter, uint64_t *found);

// Those on whom a monster has threat, the highest first.
// `monster`: The monster.
ng_status ng_threat_of(ng_engine *engine, uint64_t monster, ng_threat *found, size_t capacity, size_t *count);

// Whether a chaser would evade a provocation, as far as the latest tick knew.
// `monster`: The chaser.
// `by`: Who would provoke it.
ng_status ng_would_evade(ng_engine *engine, uint64_t monster, uint64_t by, bool *found);

// Whether two who stood at these places would see each other, as far as walls, screens and the ground go.
// `map`: The map.
// `from`: The start.
// `to`: The end.
ng_status ng_line_of_sight(ng_engine *engine, uint64_t map, ng_pose from, ng_pose to, bool *found);

// Where a line first meets a wall, a screen or the ground, if it does. An end without a height is at the
// eyes of one who stands there. One with a height is taken as it is, and an entity's own is that of its
// feet. A place whose numbers are NaN is none.
// `map`: The map.
// `from`: The start.
// `to`: The end, which may be off the map.
ng_status ng_ray(ng_engine *engine, uint64_t map, ng_pose from, ng_pose to, ng_point3 *found);

// Whether a point is inside a wall or barrier that has no `z_range`.
// `map`: The map.
// `at`: The point.
ng_status ng_in_wall(ng_engine *engine, uint64_t map, ng_point at, bool *found);

// A map's walls that have no `z_range`, as rectangles that do not overlap: for a client to draw.
// `map`: The map.
// `obstacle`: In their place: all that bars this, with the barriers or the screens. An ng_obstacle.
ng_status ng_walls(ng_engine *engine,
                   uint64_t map,
                   uint32_t obstacle,
                   ng_area *found,
                   size_t capacity,
                   size_t *count);

// The waypoints after the start that lead to the end, around walls and along the ground, if there is a
// route. An empty list is none.
// `map`: The map.
// `from`: The start.
// `to`: The end.
ng_status ng_route(ng_engine *engine,
                   uint64_t map,
                   ng_pose from,
                   ng_pose to,
                   ng_point3 *found,
                   size_t capacity,
                   size_t *count);

// The corners that a walker has yet to pass.
// `entity`: The walker.
ng_status ng_route_of(ng_engine *engine, uint64_t entity, ng_point3 *found, size_t capacity, size_t *count);

// The legs that walkers began in the latest tick, with their stops: what to send in place of steps.
ng_status ng_legs(ng_engine *engine, ng_leg *found, size_t capacity, size_t *count);

// The leg that an entity is on as of the latest tick, unless it stands. A leg whose walker is 0 is none.
// `entity`: The walker.
ng_status ng_leg_of(ng_engine *engine, uint64_t entity, ng_leg *found);

// The height of the floor at a place, if the map's ground has one there. Of several floors, it is the
// nearest to the place's own height, or else to 0. NaN is none.
// `map`: The map.
// `at`: The place.
ng_status ng_floor(ng_engine *engine, uint64_t map, ng_pose at, float *found);

// Saves the whole world, with the commands given since the latest tick.
ng_status ng_save(ng_engine *engine, ng_bytes *save);

// Writes the flight recording of an engine that has the setting `record`: its last so many seconds, which the
// `ninegrid` command runs, explains and draws. It also works once a tick has failed.
ng_status ng_save_recording(ng_engine *engine, ng_bytes *save);

// Makes an engine that goes on exactly as the saved one would, with the same ids. tick_rate and seed
// come from the save, and the rest from the settings, as for ng_engine_new().
ng_status ng_engine_restore(ng_bytes save, const ng_setting *settings, size_t count, ng_engine **engine);

// Saves one map with everything on it, and leaves it in place.
ng_status ng_save_map(ng_engine *engine, uint64_t map, ng_bytes *save);

// Like ng_save_map(), and takes the map out. No event comes of that.
ng_status ng_take_map(ng_engine *engine, uint64_t map, ng_bytes *save);

// Adds a saved map, which goes on with its fights and timers.
ng_status ng_put_map(ng_engine *engine, ng_bytes save, ng_arrival *arrival);

// Takes an entity out with its settings and whatever is attached to it. Its pairs end in the next tick.
ng_status ng_take_entity(ng_engine *engine, uint64_t entity, ng_bytes *save);

// Spawns an entity that was taken out of any engine. It is the first of the arrival.
ng_status ng_put_entity(ng_engine *engine, ng_bytes save, uint64_t map, ng_point at, ng_arrival *arrival);

// Reads a scenario (.toml), a Tiled map, a spawn table, a grid, a mesh, a navmesh or a baked level, as the ninegrid
// command does. A mesh is baked here. Its spawns' tags count from `first_tag`, so give each file of an engine a range
// of its own. Unless `is_quiet`, its warnings also go to standard error.
ng_status ng_world_file_open(const char *path,
                             uint64_t first_tag,
                             bool is_quiet,
                             ng_world_file **file);

// What a file holds.
ng_status ng_world_file_contents(const ng_world_file *file, const ng_file_contents **contents);

// Frees a file and its contents. What it has put into engines stays. Null is allowed.
ng_status ng_world_file_free(ng_world_file *file);

// Adds every map of a file, each with these settings over its own, and spawns every entity. Called again, it makes
// another instance. `maps` and `entities` get the ids, and so need room for the file's maps and its spawns. Either may
// be null.
ng_status ng_spawn_all(ng_engine *engine,
                       const ng_world_file *file,
                       const ng_setting *map_settings,
                       size_t count,
                       uint64_t *maps,
                       uint64_t *entities);

// Spawns the file's entity with this tag anew: at its place, or at a new one in its area. `map` is the engine's id for
// its map. An earlier one that is still there stays.
ng_status ng_respawn(ng_engine *engine,
                     const ng_world_file *file,
                     uint64_t tag,
                     uint64_t map,
                     uint64_t *entity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

/* A pose that keeps the entity's height, and one that sets it. */

static inline ng_pose ng_xy(float x, float y) {
    ng_pose pose = {x, y, 0, 0, false, false};
    return pose;
}

static inline ng_pose ng_xyz(float x, float y, float z) {
    ng_pose pose = {x, y, z, 0, true, false};
    return pose;
}

/* The same place, with a facing in degrees. */

static inline ng_pose ng_facing(ng_pose pose, float degrees) {
    pose.facing = degrees;
    pose.has_facing = true;
    return pose;
}

/* Settings by key. The key and any word or list are not copied until the setting is used. */

static inline ng_setting ng_number(const char *key, double number) {
    ng_setting setting = {key, NG_SORT_NUMBER, number, 0, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_whole(const char *key, uint64_t whole) {
    ng_setting setting = {key, NG_SORT_WHOLE, 0, whole, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_flag(const char *key, bool on) {
    ng_setting setting = {key, NG_SORT_FLAG, 0, on ? 1U : 0U, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_word(const char *key, const char *word) {
    ng_setting setting = {key, NG_SORT_WORD, 0, 0, word, NULL, 0};
    return setting;
}

static inline ng_setting ng_list(const char *key, const float *list, size_t count) {
    ng_setting setting = {key, NG_SORT_LIST, 0, 0, NULL, list, count};
    return setting;
}

static inline ng_setting ng_unset(const char *key) {
    ng_setting setting = {key, NG_SORT_UNSET, 0, 0, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_places(const char *key, const ng_point3 *places, size_t count) {
    ng_setting setting = {key, NG_SORT_PLACES, 0, 0, NULL, (const float *)places, 3 * count};
    return setting;
}

/* For a map; or for an engine, once for each ground that its saves may name. */

static inline ng_setting ng_on_ground(const ng_ground *ground) {
    ng_setting setting = {"ground", NG_SORT_GROUND, 0, (uintptr_t)ground, NULL, NULL, 0};
    return setting;
}

#endif  /* NINEGRID_H */
