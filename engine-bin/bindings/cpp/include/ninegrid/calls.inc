// Generated from the library's tables. Do not edit.
// These are methods of ninegrid::Engine, in ninegrid.hpp.

// Removes a map and despawns its monsters and objects, whose pairs end in the next tick. It is refused while
// players remain.
void remove_map(MapId map) {
    tell(ng_remove_map, map);
}

// Says that the host's own ground now answers otherwise within an area, so that lines and routes are asked
// for again.
void ground_changed(MapId map, ng_area area) {
    tell(ng_ground_changed, map, area);
}

// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
void despawn(EntityId entity) {
    tell(ng_despawn, entity);
}

// Makes a move that a client asked for. It goes as far as the entity's `speed` allows, slides along walls and
// the edge of a navmesh, and keeps to the floor. One that ends elsewhere than asked has the alert
// `cut_short`.
void advance(EntityId entity, Pose to) {
    tell(ng_advance, entity, to);
}

// Like a move, but its home, fight, path and wander go on: a knockback.
void push(EntityId entity, Pose to) {
    tell(ng_push, entity, to);
}

// Has an entity walk to a place, around walls and along the floor, in place of its path or wander. That ends
// in an alert: arrived or blocked.
void walk(EntityId entity, Pose to) {
    tell(ng_walk, entity, to);
}

// Roots an entity: the engine does not walk it for some seconds. It keeps its fight, home and path.
void hold(EntityId entity, double seconds, bool stun = {}) {
    tell(ng_hold, entity, seconds, stun);
}

// Has an entity run from another for some seconds, over open ground and within its leash. Then it goes on
// with its fight, path or wander.
void flee(EntityId entity, EntityId from, double seconds) {
    tell(ng_flee, entity, from, seconds);
}

// Keeps an entity at a place by a leader, in place of its path or wander: a pet, an escort, a formation. In a
// fight it is a recall.
void follow(EntityId entity, EntityId leader, ng_point offset = {}) {
    tell(ng_follow, entity, leader, offset);
}

// Has a child carried by a parent, in place of its own walking or of another parent: a rider, a flag. It is
// in view when the parent is.
void attach(EntityId child, EntityId parent, ng_point3 offset = {}) {
    tell(ng_attach, child, parent, offset);
}

// Leaves an entity where it stands, if it is attached.
void detach(EntityId child) {
    tell(ng_detach, child);
}

// Overrides whether a player sees an entity, until that is set back to auto or either is removed.
void force(EntityId viewer, EntityId subject, ng_visibility visibility) {
    tell(ng_force, viewer, subject, visibility);
}

// For a client that has reconnected. The player's batch in the next tick has no deletes, and creates all that
// it knows, parents first.
void resend(EntityId player) {
    tell(ng_resend, player);
}

// Puts the host's own bytes in one of an entity's slots: a look, a name, health. Frames carry them with every
// create, and to all who know the entity when they change.
void set_data(EntityId entity, std::uint8_t slot, Span<std::uint8_t> bytes) {
    tell(ng_set_data, entity, slot, Engine::bytes(bytes));
}

// Has the next tick's frames carry the host's own bytes once, to all who know an entity and to itself: a hit,
// a line of chat.
void say(EntityId entity, Span<std::uint8_t> bytes) {
    tell(ng_say, entity, Engine::bytes(bytes));
}

// Has a monster spot its attacker in the next tick, whatever the distance, cone, walls or grace, and adds to
// the attacker's threat. The attacker must be of a faction that it watches for.
void provoke(EntityId monster, EntityId by, double threat = {}) {
    tell(ng_provoke_with, monster, by, threat);
}

// Makes a noise. In the next tick each monster with `hears` within the radius hears it, walls or not, unless
// it is going home.
void noise(MapId map, ng_point3 at, float radius, EntityId by = {}) {
    tell(ng_noise, map, at, radius, by);
}

// Has a monster not watch for a subject in the next tick, nor for some seconds after: feigned death,
// vanishing.
void forget(EntityId monster, EntityId subject, double seconds = {}) {
    tell(ng_forget, monster, subject, seconds);
}

// Has a chaser take someone that it has spotted as its target, whose threat rises to the highest. For some
// seconds no threat draws it off: a taunt.
void target(EntityId chaser, EntityId subject, double seconds = {}) {
    tell(ng_taunt, chaser, subject, seconds);
}

// Every entity, as of the latest tick.
std::vector<ng_entity> entities() {
    std::vector<ng_entity> found;
    entities(found);
    return found;
}
void entities(std::vector<ng_entity> &into) {
    fill(into, ng_entities);
}

// The entities that walked, were moved or turned in the latest tick.
std::vector<ng_entity> moved() {
    std::vector<ng_entity> found;
    moved(found);
    return found;
}
void moved(std::vector<ng_entity> &into) {
    fill(into, ng_moved);
}

// The players whose clients know an entity, as of the latest tick.
std::vector<ng_entity> viewers_of(EntityId entity) {
    std::vector<ng_entity> found;
    viewers_of(found, entity);
    return found;
}
void viewers_of(std::vector<ng_entity> &into, EntityId entity) {
    fill(into, ng_viewers_of, entity);
}

// All that a player's client knows as of the latest tick, parents first.
std::vector<ng_entity> view_of(EntityId player) {
    std::vector<ng_entity> found;
    view_of(found, player);
    return found;
}
void view_of(std::vector<ng_entity> &into, EntityId player) {
    fill(into, ng_view_of, player);
}

// Whom a player's client means by a number from its frames, as of the latest tick. That is nobody, unless it
// is the player itself or one that its client knows.
std::optional<EntityId> known_as(EntityId player, std::uint32_t frame_id) {
    return maybe<EntityId>(ng_known_as, player, frame_id);
}

// The number by which frames name an entity, for as long as it stays on its map.
std::uint32_t frame_id(EntityId entity) {
    return ask<std::uint32_t>(ng_frame_id, entity);
}

// The bytes in one of an entity's slots of data.
std::vector<std::uint8_t> data_of(EntityId entity, std::uint8_t slot) {
    std::vector<std::uint8_t> found;
    data_of(found, entity, slot);
    return found;
}
void data_of(std::vector<std::uint8_t> &into, EntityId entity, std::uint8_t slot) {
    fill(into, ng_data_of, entity, slot);
}

// Whom a monster has spotted, or who is inside a trigger, as of the latest tick.
std::vector<ng_entity> spotted_by(EntityId monster) {
    std::vector<ng_entity> found;
    spotted_by(found, monster);
    return found;
}
void spotted_by(std::vector<ng_entity> &into, EntityId monster) {
    fill(into, ng_spotted_by, monster);
}

// Those within a circle as of the latest tick; or a sphere, where the centre can have a height and has one.
std::vector<ng_entity> within(MapId map, ng_point centre, float radius, ng_filter filter = {}) {
    std::vector<ng_entity> found;
    within(found, map, centre, radius, filter);
    return found;
}
void within(std::vector<ng_entity> &into, MapId map, ng_point centre, float radius, ng_filter filter = {}) {
    fill(into, ng_within, map, centre, radius, filter);
}

// Those within a sphere, as of the latest tick.
std::vector<ng_entity> within_sphere(MapId map, ng_point3 centre, float radius, ng_filter filter = {}) {
    std::vector<ng_entity> found;
    within_sphere(found, map, centre, radius, filter);
    return found;
}
void within_sphere(std::vector<ng_entity> &into, MapId map, ng_point3 centre, float radius, ng_filter filter = {}) {
    fill(into, ng_within_sphere, map, centre, radius, filter);
}

// Those that a cone on the ground touches, as of the latest tick: a swing or a breath.
std::vector<ng_entity> within_cone(MapId map, ng_point apex, float facing, float fov, float radius, ng_filter filter = {}) {
    std::vector<ng_entity> found;
    within_cone(found, map, apex, facing, fov, radius, filter);
    return found;
}
void within_cone(std::vector<ng_entity> &into, MapId map, ng_point apex, float facing, float fov, float radius, ng_filter filter = {}) {
    fill(into, ng_within_cone, map, apex, facing, fov, radius, filter);
}

// Those that a line of some width touches, the nearest first, as of the latest tick: a shot or a charge.
std::vector<ng_entity> along(MapId map, ng_point from, ng_point to, float width = {}, ng_filter filter = {}) {
    std::vector<ng_entity> found;
    along(found, map, from, to, width, filter);
    return found;
}
void along(std::vector<ng_entity> &into, MapId map, ng_point from, ng_point to, float width = {}, ng_filter filter = {}) {
    fill(into, ng_along, map, from, to, width, filter);
}

// Those inside a rectangle, as of the latest tick.
std::vector<ng_entity> inside(MapId map, ng_area area, ng_filter filter = {}) {
    std::vector<ng_entity> found;
    inside(found, map, area, filter);
    return found;
}
void inside(std::vector<ng_entity> &into, MapId map, ng_area area, ng_filter filter = {}) {
    fill(into, ng_inside, map, area, filter);
}

// The nearest on the ground, if there is one, as of the latest tick.
std::optional<EntityId> nearest(MapId map, ng_point to, ng_filter filter = {}) {
    return maybe<EntityId>(ng_nearest, map, to, filter);
}

// Those on whom a monster has threat, the highest first.
std::vector<ng_threat> threat_of(EntityId monster) {
    std::vector<ng_threat> found;
    threat_of(found, monster);
    return found;
}
void threat_of(std::vector<ng_threat> &into, EntityId monster) {
    fill(into, ng_threat_of, monster);
}

// Whether a chaser would evade a provocation, as far as the latest tick knew.
bool would_evade(EntityId monster, EntityId by) {
    return ask<bool>(ng_would_evade, monster, by);
}

// Whether two who stood at these places would see each other, as far as walls, screens and the ground go.
bool line_of_sight(MapId map, Pose from, Pose to) {
    return ask<bool>(ng_line_of_sight, map, from, to);
}

// Where a line first meets a wall, a screen or the ground, if it does. An end without a height is at the eyes
// of one who stands there. One with a height is taken as it is, and an entity's own is that of its feet.
std::optional<ng_point3> ray(MapId map, Pose from, Pose to) {
    return maybe<ng_point3>(ng_ray, map, from, to);
}

// Whether a point is inside a wall or barrier that has no `z_range`.
bool in_wall(MapId map, ng_point at) {
    return ask<bool>(ng_in_wall, map, at);
}

// A map's walls that have no `z_range`, as rectangles that do not overlap: for a client to draw.
std::vector<ng_area> walls(MapId map, ng_obstacle obstacle = NG_OBSTACLE_WALL) {
    std::vector<ng_area> found;
    walls(found, map, obstacle);
    return found;
}
void walls(std::vector<ng_area> &into, MapId map, ng_obstacle obstacle = NG_OBSTACLE_WALL) {
    fill(into, ng_walls, map, obstacle);
}

// The waypoints after the start that lead to the end, around walls and along the ground, if there is a route.
std::vector<ng_point3> route(MapId map, Pose from, Pose to) {
    std::vector<ng_point3> found;
    route(found, map, from, to);
    return found;
}
void route(std::vector<ng_point3> &into, MapId map, Pose from, Pose to) {
    fill(into, ng_route, map, from, to);
}

// The corners that a walker has yet to pass.
std::vector<ng_point3> route_of(EntityId entity) {
    std::vector<ng_point3> found;
    route_of(found, entity);
    return found;
}
void route_of(std::vector<ng_point3> &into, EntityId entity) {
    fill(into, ng_route_of, entity);
}

// The legs that walkers began in the latest tick, with their stops: what to send in place of steps.
std::vector<ng_leg> legs() {
    std::vector<ng_leg> found;
    legs(found);
    return found;
}
void legs(std::vector<ng_leg> &into) {
    fill(into, ng_legs);
}

// The leg that an entity is on as of the latest tick, unless it stands.
std::optional<ng_leg> leg_of(EntityId entity) {
    return maybe<ng_leg>(ng_leg_of, entity);
}

// The height of the floor at a place, if the map's ground has one there. Of several floors, it is the nearest
// to the place's own height, or else to 0.
std::optional<float> floor(MapId map, Pose at) {
    return maybe<float>(ng_floor, map, at);
}
