// Generated from the library's tables. Do not edit.
// These are in the namespace ninegrid, in ninegrid.hpp.

enum class UpMode : std::uint8_t { y, z };
namespace detail {
inline std::string word(UpMode mode) {
    return std::vector<std::string>({std::string("y"), std::string("z")}).at(static_cast<std::size_t>(mode));
}
} // namespace detail

class EngineSettings : public TypedSettings<EngineSettings> {
  public:
    // A map's floors; or, for an engine, once for each ground that its saves may name.
    EngineSettings &ground(const Ground &ground) { return with({"ground", ground}); }
    // Ticks a second: above 0, at most 1,000. Default 20.
    EngineSettings &tick_rate(double number) { return with({"tick_rate", number}); }
    // Seeds wandering. Default 1.
    EngineSettings &seed(std::uint64_t number) { return with({"seed", number}); }
    // From 1 to 64. The events are the same for any number. Default 2.
    EngineSettings &threads(std::uint8_t number) { return with({"threads", number}); }
    // Which of three numbers is the height. Default z.
    EngineSettings &up(UpMode mode) { return with({"up", detail::word(mode)}); }
    // Has each tick list whose new place each client must be sent. Default off.
    EngineSettings &updates(bool on) { return with({"updates", on}); }
    // Has each tick write the bytes that each client must be sent. Default off.
    EngineSettings &frames(bool on) { return with({"frames", on}); }
    // Keeps a flight recording of at least the last so many seconds. Default 0: none.
    EngineSettings &record(double number) { return with({"record", number}); }
    // Compares every tick with the all-pairs reference, which is slow. Default off.
    EngineSettings &(verify)(bool on) { return with({"verify", on}); }
    // Makes `verify` follow about one observer in so many. Default 1.
    EngineSettings &verify_one_in(std::uint32_t number) { return with({"verify_one_in", number}); }
    // Uses the processor's widest vector instructions. Default on.
    EngineSettings &vector_kernel(bool on) { return with({"vector_kernel", on}); }
};

enum class ViewMode : std::uint8_t { zones, radius, off };
namespace detail {
inline std::string word(ViewMode mode) {
    return std::vector<std::string>({std::string("zones"), std::string("radius"), std::string("off")}).at(static_cast<std::size_t>(mode));
}
} // namespace detail

class MapSettings : public TypedSettings<MapSettings> {
  public:
    // A map's floors; or, for an engine, once for each ground that its saves may name.
    MapSettings &ground(const Ground &ground) { return with({"ground", ground}); }
    // The low corner. Default: the point 0, 0.
    MapSettings &origin(ng_point point) { return with({"origin", {point.x, point.y}}); }
    // How many of its units make a metre, from 1/16 to 4,096: about 32 for a map in pixels. Every default
    // that is a length or a speed, here and of the entities that are spawned here, is multiplied by it.
    // Default 1.
    MapSettings &units_per_metre(double number) { return with({"units_per_metre", number}); }
    // The side of the finest map pieces. It changes the cost of a tick, and no event. Default: fitted to the
    // monsters' radii.
    MapSettings &piece_size(double number) { return with({"piece_size", number}); }
    MapSettings &piece_size(std::nullopt_t unset) { return with({"piece_size", unset}); }
    // How view is decided. Default: by radius if the map names a `view_radius`, and else by zones.
    MapSettings &view(ViewMode mode) { return with({"view", detail::word(mode)}); }
    // The side of a zone. Default 20.
    MapSettings &zone_size(double number) { return with({"zone_size", number}); }
    // How far a player without its own view radius sees, in radius view. Default 30.
    MapSettings &view_radius(double number) { return with({"view_radius", number}); }
    // How far past a zone border or a view radius an entity goes before that counts, which stops flicker.
    // With zones it must be less than half of `zone_size`. Default: a tenth of the player's view radius, or
    // of `zone_size`.
    MapSettings &view_margin(double number) { return with({"view_margin", number}); }
    MapSettings &view_margin(std::nullopt_t unset) { return with({"view_margin", unset}); }
    // How far above or below a player an entity may be and still be in view. Default: any height.
    MapSettings &view_vertical(double number) { return with({"view_vertical", number}); }
    MapSettings &view_vertical(std::nullopt_t unset) { return with({"view_vertical", unset}); }
    // The most entities that a client knows: chasers of its player, then by priority, then the nearest. 0 is
    // no limit. Default 1,000; with over 20,000 players on the map, 20 million divided by their number.
    MapSettings &view_limit(std::uint32_t number) { return with({"view_limit", number}); }
    MapSettings &view_limit(std::nullopt_t unset) { return with({"view_limit", unset}); }
    // Whether what bars a monster's sight bars view too, so that no client is told who is behind a wall.
    // Default off.
    MapSettings &view_walls(bool on) { return with({"view_walls", on}); }
    // For how many seconds a client goes on knowing one that a wall has hidden, with no updates of it.
    // Default 0.5.
    MapSettings &view_linger(double number) { return with({"view_linger", number}); }
    // The most creates that a client gets in a tick. The rest wait, in the order of rank. 0 is no limit.
    // Default 0.
    MapSettings &create_limit(std::uint32_t number) { return with({"create_limit", number}); }
    MapSettings &create_limit(std::nullopt_t unset) { return with({"create_limit", unset}); }
    // The most updates that a client gets in a tick. The rest wait, and grow more urgent. 0 is no limit.
    // Default 0.
    MapSettings &update_limit(std::uint32_t number) { return with({"update_limit", number}); }
    MapSettings &update_limit(std::nullopt_t unset) { return with({"update_limit", unset}); }
    // The most subjects that a monster has spotted or suspects: its target, then the nearest. 0 is no limit.
    // Default 256.
    MapSettings &sight_limit(std::uint32_t number) { return with({"sight_limit", number}); }
    // Rising distances, each with the period in ticks at which what is within it gets updates: a power of two
    // up to 64. The last holds beyond. Default: none, so every move is an update.
    MapSettings &update_rings(const std::vector<ng_point> &items) { return with({"update_rings", detail::flat(items)}); }
    // Frames round each place to a multiple of this, which is at least 1/1024. Default 1/64.
    MapSettings &precision(double number) { return with({"precision", number}); }
    // The longest move in one tick that counts as a step, and so sets off the triggers that it passes
    // through. A longer one is a teleport. Default 4; with 0, only where a move ends counts.
    MapSettings &longest_step(double number) { return with({"longest_step", number}); }
    // A wanderer begins a stroll only while a player, or anything that sees for a team, is about this near to
    // its home; may be infinite. Default: so far that no client sees one rest, and no player is within its
    // radius.
    MapSettings &wake_radius(double number) { return with({"wake_radius", number}); }
    MapSettings &wake_radius(std::nullopt_t unset) { return with({"wake_radius", unset}); }
    // How many steps its route searches may take in a tick, at least 64. A step is about one place where a
    // route could turn. Default 65,536.
    MapSettings &route_budget(std::uint32_t number) { return with({"route_budget", number}); }
    // On a map with ground, how far above each of its ends a line of sight runs. Default 1.6.
    MapSettings &eye_height(double number) { return with({"eye_height", number}); }
    MapSettings &eye_height(std::nullopt_t unset) { return with({"eye_height", unset}); }
    // The side of a wall tile. Default 1.
    MapSettings &tile_size(double number) { return with({"tile_size", number}); }
    // Rectangles that block the tiles whose centres they hold. Default none.
    MapSettings &walls(const std::vector<ng_area> &items) { return with({"walls", detail::flat(items)}); }
    // Like walls, but they bar only walking: water, a cliff. Default none.
    MapSettings &barriers(const std::vector<ng_area> &items) { return with({"barriers", detail::flat(items)}); }
    // Like walls, but they bar only sight: smoke, a hedge. Default none.
    MapSettings &screens(const std::vector<ng_area> &items) { return with({"screens", detail::flat(items)}); }
};

class EntitySettings : public TypedSettings<EntitySettings> {
  public:
    // The host's own number for the entity, carried by its events. Fixed at spawn. Default 0.
    EntitySettings &tag(std::uint64_t number) { return with({"tag", number}); }
    // Its height. Default 0; on a map with ground, that of the nearest floor.
    EntitySettings &z(double number) { return with({"z", number}); }
    // Where it looks, in degrees: 0 is along the first axis of the ground, and 90 along the second. Walking
    // sets it. Default 0.
    EntitySettings &facing(double number) { return with({"facing", number}); }
    // The radius of its body, which keeps out of walls, and counts in `reach`, `spacing` and the area
    // queries. Default 0.
    EntitySettings &size(double number) { return with({"size", number}); }
    // Walking speed in units a second. Default 5.
    EntitySettings &speed(double number) { return with({"speed", number}); }
    // Seconds for which it stands at each waypoint, and between strolls. Default 0.
    EntitySettings &pause(double number) { return with({"pause", number}); }
    // Waypoints to walk, each of two numbers or three, in place of any wander. An empty path stops it.
    // Default none.
    EntitySettings &path(const std::vector<ng_point> &items) { return with({"path", detail::flat(items)}); }
    EntitySettings &path_with_heights(const std::vector<ng_point3> &places) { return with({"path", places}); }
    // Whether a path goes on from its last waypoint to its first. Default off.
    EntitySettings &loop(bool on) { return with({"loop", on}); }
    // Strolls between points within this distance of where the entity now stands, and drops any path. 0 stops
    // it. Default 0.
    EntitySettings &wander(double number) { return with({"wander", number}); }
    // The layers it is on. Default: layer 0.
    EntitySettings &layers(const std::vector<std::uint8_t> &items) { return with({"layers", detail::flat(items)}); }
    // Layers that an observer must all see, besides one of those it is on. Default none.
    EntitySettings &requires(const std::vector<std::uint8_t> &items) { return with({"requires", detail::flat(items)}); }
    // Whether nobody can see or spot it. Default off.
    EntitySettings &hidden(bool on) { return with({"hidden", on}); }
    // Above 0, makes it visible to players within this distance too. Default 0.
    EntitySettings &visible_from(double number) { return with({"visible_from", number}); }
    // Above 0, players without true sight see it only within this distance. Default 0.
    EntitySettings &visible_within(double number) { return with({"visible_within", number}); }
    // Its level, from 0 to 65,535, for `radius_per_level`. Default 0.
    EntitySettings &level(std::uint16_t number) { return with({"level", number}); }
    // From 0 to 1: the share of a monster's radius that it evades. Default 0.
    EntitySettings &stealth(double number) { return with({"stealth", number}); }
    // Its faction, from 0 to 65,535, for `ignores`, `hunts` and calls for help. Default 0.
    EntitySettings &faction(std::uint16_t number) { return with({"faction", number}); }
    // The layers that it, or its trigger, sees. Default: those it is on.
    EntitySettings &sees(const std::vector<std::uint8_t> &items) { return with({"sees", detail::flat(items)}); }
    EntitySettings &sees(std::nullopt_t unset) { return with({"sees", unset}); }
    // How far it sees, on a map with zones too; with 0, nothing. A monster or object that has one sees for
    // its `team`. Default: a player sees as the map's `view` says, and any other not at all.
    EntitySettings &view_radius(double number) { return with({"view_radius", number}); }
    EntitySettings &view_radius(std::nullopt_t unset) { return with({"view_radius", unset}); }
    // Its team; 0 is none. A player also knows its team's members on its map, and whatever they see. Default
    // 0.
    EntitySettings &team(std::uint32_t number) { return with({"team", number}); }
    // Players: the most creates that its client gets in a tick; 0 for no limit. Default: the map's.
    EntitySettings &create_limit(std::uint32_t number) { return with({"create_limit", number}); }
    EntitySettings &create_limit(std::nullopt_t unset) { return with({"create_limit", unset}); }
    // Players: the most updates that its client gets in a tick; 0 for no limit. Default: the map's.
    EntitySettings &update_limit(std::uint32_t number) { return with({"update_limit", number}); }
    EntitySettings &update_limit(std::nullopt_t unset) { return with({"update_limit", unset}); }
    // Players: the most entities its client knows; 0 for no limit. Default: the map's.
    EntitySettings &view_limit(std::uint32_t number) { return with({"view_limit", number}); }
    EntitySettings &view_limit(std::nullopt_t unset) { return with({"view_limit", unset}); }
    // From 0 to 255. Under a limit, a higher one is kept and created before any lower, and updated more
    // often. Default 0.
    EntitySettings &priority(std::uint8_t number) { return with({"priority", number}); }
    // Monsters: how far it spots. Default 10.
    EntitySettings &radius(double number) { return with({"radius", number}); }
    // Monsters: above 0, what its radius gains for each level that a subject is below it, and loses for each
    // above. Default 0.
    EntitySettings &radius_per_level(double number) { return with({"radius_per_level", number}); }
    // Monsters: the least radius that levels leave. Default 0.
    EntitySettings &min_radius(double number) { return with({"min_radius", number}); }
    // Monsters: the most radius that levels give. Default: twice its `radius`.
    EntitySettings &max_radius(double number) { return with({"max_radius", number}); }
    EntitySettings &max_radius(std::nullopt_t unset) { return with({"max_radius", unset}); }
    // Monsters and triggers: how far above or below it a subject may be. Default: any height.
    EntitySettings &vertical(double number) { return with({"vertical", number}); }
    EntitySettings &vertical(std::nullopt_t unset) { return with({"vertical", unset}); }
    // Monsters and triggers: whether its radii leave height out, so that only `vertical` bounds that. Default
    // off.
    EntitySettings &column(bool on) { return with({"column", on}); }
    // Monsters: how far it keeps what it has spotted, if that is more than `radius`. Default: a tenth more
    // than its radius for that subject.
    EntitySettings &lose_radius(double number) { return with({"lose_radius", number}); }
    EntitySettings &lose_radius(std::nullopt_t unset) { return with({"lose_radius", unset}); }
    // Monsters: within this, neither cone nor stealth helps the subject. Default 0.
    EntitySettings &near_radius(double number) { return with({"near_radius", number}); }
    // Monsters: the width of its view cone, from 0 to 360 degrees. Default 360.
    EntitySettings &fov(double number) { return with({"fov", number}); }
    // Monsters: seconds for which it keeps a subject it no longer senses; may be infinite. Default 0, or
    // unlimited for a chaser.
    EntitySettings &memory(double number) { return with({"memory", number}); }
    EntitySettings &memory(std::nullopt_t unset) { return with({"memory", unset}); }
    // Monsters: seconds after its spawn in which it spots nobody by sight. Default 0.
    EntitySettings &grace(double number) { return with({"grace", number}); }
    // Monsters: the most subjects that it has spotted or suspects; 0 for no limit. Default: the map's.
    EntitySettings &sight_limit(std::uint32_t number) { return with({"sight_limit", number}); }
    EntitySettings &sight_limit(std::nullopt_t unset) { return with({"sight_limit", unset}); }
    // Monsters: seconds for which it only suspects what it sees, before it spots it. Default 0.
    EntitySettings &notice_time(double number) { return with({"notice_time", number}); }
    // Monsters: whether a host that embeds the engine is asked if its line of sight is clear. Default off.
    EntitySettings &ask_host(bool on) { return with({"ask_host", on}); }
    // Monsters: seconds for which the host's answer is kept, while neither moves by over a metre. Default 0:
    // it is asked in every tick.
    EntitySettings &ask_every(double number) { return with({"ask_every", number}); }
    // Whether a monster sees through `stealth`, and whoever has a view through `visible_within`. Default off.
    EntitySettings &true_sight(bool on) { return with({"true_sight", on}); }
    // Monsters and triggers: factions of players that it does not watch for. Default none.
    EntitySettings &ignores(const std::vector<std::uint16_t> &items) { return with({"ignores", detail::flat(items)}); }
    // Monsters and triggers: factions of other monsters that it watches for. Default none.
    EntitySettings &hunts(const std::vector<std::uint16_t> &items) { return with({"hunts", detail::flat(items)}); }
    // Objects: above 0, makes it a trigger that reports who is within this distance: a sphere, or with
    // `vertical` a cylinder. Default 0.
    EntitySettings &trigger_radius(double number) { return with({"trigger_radius", number}); }
    // Objects: three or more corners, relative to its place, make it a trigger of that shape. Default none.
    EntitySettings &trigger_polygon(const std::vector<ng_point> &items) { return with({"trigger_polygon", detail::flat(items)}); }
    // Triggers: how far outside its shape a subject goes before it has left. Default 0.
    EntitySettings &trigger_margin(double number) { return with({"trigger_margin", number}); }
    // Monsters: whether the engine has it chase what it spots. Default off: it only reports.
    EntitySettings &chase(bool on) { return with({"chase", on}); }
    // Chasers: how far from where a fight began it gives up; may be infinite. No monster flees further.
    // Default 40.
    EntitySettings &leash(double number) { return with({"leash", number}); }
    // Chasers: the gap between its body and its target's, in space, at which it stops. Default 1.
    EntitySettings &reach(double number) { return with({"reach", number}); }
    // Chasers: it backs off from a target whose body is nearer than this, where it can. Default 0.
    EntitySettings &min_reach(double number) { return with({"min_reach", number}); }
    // Chasers: whether it goes on spotting others while it has a target. Default off.
    EntitySettings &watches_in_fight(bool on) { return with({"watches_in_fight", on}); }
    // Chasers: how far it calls idle chasers of its faction. Default 0: it calls none.
    EntitySettings &help_radius(double number) { return with({"help_radius", number}); }
    // Chasers: above 0, seconds after which it calls for help again while it fights. Default 0.
    EntitySettings &help_every(double number) { return with({"help_every", number}); }
    // Monsters: its speed for chasing, going home, fleeing and catching up with a leader. Default: its
    // `speed`.
    EntitySettings &chase_speed(double number) { return with({"chase_speed", number}); }
    EntitySettings &chase_speed(std::nullopt_t unset) { return with({"chase_speed", unset}); }
    // Chasers: above 0, the gap that the bodies of those of one target keep at rest. Default 0.
    EntitySettings &spacing(double number) { return with({"spacing", number}); }
    // Chasers: seconds for which it waits when it has no route to anyone that it has spotted. Above 0, it
    // also follows a route that leaves its leash. A follower waits as long for a route to its place. Default
    // 3.
    EntitySettings &patience(double number) { return with({"patience", number}); }
    // Chasers: seconds after which it gives up on a target that stays beyond its leash, out of its reach, and
    // does not provoke it; may be infinite. Default 5.
    EntitySettings &leash_time(double number) { return with({"leash_time", number}); }
    // Chasers: how many times its target's threat another must pass to become the target. Default 1.1.
    EntitySettings &threat_switch(double number) { return with({"threat_switch", number}); }
    // Chasers: whether the host moves it, while the engine only runs its fight. Default off.
    EntitySettings &host_moves(bool on) { return with({"host_moves", on}); }
    // Chasers: whether each provocation in a fight centres its leash where it stands. Default off.
    EntitySettings &leash_renews(bool on) { return with({"leash_renews", on}); }
    // Chasers: above 0, seconds for which it searches where it last sensed its target, in place of `memory`,
    // or where it heard a noise. Default 0.
    EntitySettings &search(double number) { return with({"search", number}); }
    // Monsters: whether it hears noises. Default off.
    EntitySettings &hears(bool on) { return with({"hears", on}); }
    // Chasers: those of one pack on one map fight together. Default none.
    EntitySettings &pack(std::uint64_t number) { return with({"pack", number}); }
    EntitySettings &pack(std::nullopt_t unset) { return with({"pack", unset}); }
};
