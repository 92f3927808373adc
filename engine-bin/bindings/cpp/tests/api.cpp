// What the C++ header adds: ownership, exceptions, settings and lists.

#include <iostream>
#include <string_view>

#include <ninegrid.hpp>

static_assert(!std::is_convertible_v<ninegrid::MapId, ninegrid::EntityId>);

#include "../../c/tests/expect.h"

namespace {

using ninegrid::Engine;

template <class Call> bool is_refused(ng_status status, std::string_view words, Call call) {
    try {
        call();
    } catch (const ninegrid::Error &error) {
        return error.status() == status &&
               std::string_view(error.what()).find(words) != std::string_view::npos;
    }
    return false;
}

void settings_take_each_sort_of_value() {
    Engine engine;
    const auto map =
        engine.add_map({99, 99}, {{"origin", {-9, -9}}, {"view", "off"}, {"walls", {5, 0, 6, 9}}});
    const auto guard = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {-1, -1},
                                    {{"tag", UINT64_MAX},
                                     {"z", -3},
                                     {"level", 0},
                                     {"stealth", 0.5},
                                     {"sees", {0}},
                                     {"pack", std::nullopt},
                                     {"chase", true}});
    const auto twin = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {0, 0}, engine.get_settings(guard));
    EXPECT(engine.get(twin).entity.at.z == -3 && engine.find(UINT64_MAX) == guard && !engine.find(1));
    EXPECT(engine.in_wall(map, {5.5, 1}) && engine.route(map, {1, 1}, {9, 1}).size() > 1);
    EXPECT(is_refused(NG_STATUS_INVALID_VALUE, "level", [&] { engine.set(guard, {{"level", -1}}); }));
}

template <class Settings, class = void> constexpr bool takes_fractions_of_layers = false;
template <class Settings>
constexpr bool takes_fractions_of_layers<Settings, std::void_t<decltype(Settings().layers({1.5}))>> = true;
static_assert(!takes_fractions_of_layers<ninegrid::EntitySettings>);

void typed_settings_reach_the_engine() {
    using ninegrid::EntitySettings;
    Engine engine(ninegrid::EngineSettings().up(ninegrid::UpMode::y).tick_rate(10));
    const auto map = engine.add_map(
        {99, 99},
        ninegrid::MapSettings().origin({-9, -9}).view(ninegrid::ViewMode::off).walls({{5, 0, 6, 9}}));
    const auto guard = engine.spawn(
        NG_ENTITY_KIND_MONSTER, map, {-1, -1},
        EntitySettings().tag(UINT64_MAX).layers({3, 63}).hunts({65535}).sees({0}).with({"z", 4}));
    engine.set(guard, EntitySettings().sees(std::nullopt).speed(10).path({{-1, 9}}));
    engine.tick();
    EXPECT(engine.find(UINT64_MAX) == guard && engine.in_wall(map, {5.5, 1}));
    EXPECT(engine.get(guard).entity.at.y == 4 && engine.get(guard).entity.at.z == 0);
    EXPECT(engine.nearest(map, {0, 0}, {0, 1ULL << 63U, 0}) == guard &&
           !engine.nearest(map, {0, 0}, {0, 1, 0}));
    engine.set(guard, EntitySettings().path_with_heights({{1, 7, 2}}));
    EXPECT(
        is_refused(NG_STATUS_INVALID_VALUE, "63", [&] { engine.set(guard, EntitySettings().layers({64})); }));
}

std::string &latest_warning() {
    static std::string warning;
    return warning;
}

void errors_and_warnings_have_the_names_and_numbers_of_cpp() {
    Engine engine;
    const auto map = engine.add_map({99, 99});
    // The script that runs this looks for its warning on standard error.
    const auto guard = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {1, 1}, {{"ask_host", true}, {"leash", 9}});
    EXPECT(is_refused(NG_STATUS_NOT_NOW, "use tick_with(), or", [&] { engine.tick(); }));

    const auto usual = ninegrid::on_warning;
    ninegrid::on_warning = [](const std::string &warning) { latest_warning() = warning; };
    engine.set(guard, {{"help_radius", 9}});
    ninegrid::on_warning = usual;
    const std::string name = "entity " + std::to_string(guard);
    EXPECT(latest_warning() == name + ": help_radius has no effect without chase");
    engine.despawn(guard);
    EXPECT(is_refused(NG_STATUS_UNKNOWN_ENTITY, name + " is not", [&] { engine.detach(guard); }));
}

void clients_get_poses_with_y_up() {
    Engine engine({{"up", "y"}, {"updates", true}});
    const auto map = engine.add_map({99, 99});
    const auto ada = engine.spawn(NG_ENTITY_KIND_PLAYER, map, {1, 1});
    const auto bat = engine.spawn(NG_ENTITY_KIND_OBJECT, map, {2, 2});
    engine.tick();
    const std::vector<ng_step> steps{{bat, ninegrid::Pose(3, 500, 4).with_facing(90)}, {ada, ng_xy(3, 500)}};
    EXPECT(is_refused(NG_STATUS_OFF_MAP, "move 1", [&] { engine.move_many(steps); }));
    EXPECT(engine.refusals().at(0).index == 1 && engine.move_each(steps).at(0).status == NG_STATUS_OFF_MAP);
    const ng_update update = ninegrid::moves(engine.tick().updates()[0])[0];
    EXPECT(update.at.y == 500 && update.at.z == 4 && update.facing == 90);
    engine.attach(bat, ada);
    engine.resend(ada);
    const ng_change create = ninegrid::appeared(engine.tick().views()[0])[0];
    EXPECT(create.reason == NG_REASON_RESEND && create.parent == ada && create.at.z == 1);
}

void a_taunt_takes_the_highest_threat() {
    Engine engine;
    const auto map = engine.add_map({99, 99});
    const auto boss = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {1, 1}, {{"chase", true}});
    const auto mage = engine.spawn(NG_ENTITY_KIND_PLAYER, map, {5, 1});
    const auto tank = engine.spawn(NG_ENTITY_KIND_PLAYER, map, {1, 7});
    engine.provoke(boss, mage, 40);
    engine.tick();
    engine.target(boss, tank, 3);
    engine.tick();
    EXPECT(engine.threat_of(boss).at(1).amount == 40);
    EXPECT(engine.get(boss).has_goal && engine.get(boss).goal.y == 7);
}

void monsters_are_held_scared_and_led_by_legs() {
    Engine engine;
    const auto map = engine.add_map({99, 99});
    const auto wolf = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {50, 50}, {{"chase", true}});
    const auto ada = engine.spawn(NG_ENTITY_KIND_PLAYER, map, {55, 50});
    engine.flee(wolf, ada, 2);
    engine.tick();
    EXPECT(engine.get(wolf).state == NG_STATE_FLEEING && engine.legs().at(0).to.x == 45);
    engine.hold(wolf, 1, true);
    engine.follow(wolf, ada, {-2, 0});
    engine.set_wall_between(map, {52, 0, 53, 99}, 3, 9, true);
    engine.tick();
    EXPECT(engine.get(wolf).is_stunned && !engine.leg_of(wolf) && !engine.would_evade(wolf, ada));
}

void lists_grow_and_engines_move() {
    Engine first;
    const auto map = first.add_map({99, 99});
    for (int count = 0; count < 100; count++) {
        first.spawn(NG_ENTITY_KIND_OBJECT, map, {1, 1});
    }
    first.tick();
    Engine second = std::move(first);
    EXPECT(second.within(map, {0, 0}, 2).size() == 100);
    std::vector<ng_entity> hit;
    second.within_cone(hit, map, {0, 0}, 45, 10, 2);
    const ng_entity *room = hit.data();
    second.despawn(hit.at(99).id);
    second.along(hit, map, {0, 0}, {9, 9});
    EXPECT(hit.size() == 99 && hit.data() == room);
    EXPECT(!second.ray(map, {0, 0}, {500, 500}));

    EXPECT(is_refused(NG_STATUS_NOT_ENABLED, "record", [&] { second.save_recording(); }));
    Engine third = Engine::restore(second.save());
    EXPECT(third.tick().number() == 2 && third.put_map(second.take_map(map)).entities.size() == 100);
    EXPECT(third.maps().size() == 2 && second.maps().empty());
}

void what_the_veto_throws_comes_out() {
    Engine engine;
    const auto map = engine.add_map({99, 99});
    engine.spawn(NG_ENTITY_KIND_MONSTER, map, {1, 1}, {{"ask_host", true}});
    engine.spawn(NG_ENTITY_KIND_PLAYER, map, {2, 1});
    EXPECT(engine.tick_with([](const ng_sightline &line) { return line.to.x < 2; }).alerts().empty());
    EXPECT(engine.tick_with([](const ng_sightline &line) { return line.to.x == 2; }).alerts().size() == 1);
    bool was_caught = false;
    try {
        engine.tick_with([](const ng_sightline & /*line*/) -> bool { throw std::out_of_range("no mesh"); });
    } catch (const std::out_of_range &) {
        was_caught = true;
    }
    EXPECT(was_caught && is_refused(NG_STATUS_PANIC, "veto", [&] { engine.tick(); }));
}

void frames_carry_data_and_messages() {
    Engine engine(ninegrid::EngineSettings().frames(true));
    const auto ada = engine.spawn(NG_ENTITY_KIND_PLAYER, engine.add_map({9, 9}), {1, 1});
    const std::vector<std::uint8_t> bytes{4, 2};
    engine.set_data(ada, 0, bytes);
    engine.say(ada, bytes);
    const auto frames = engine.tick().frames();
    EXPECT(frames.size() == 1 && *(ninegrid::bytes(frames[0]).end() - 1) == 2);
    EXPECT(engine.data_of(ada, 0) == bytes && engine.known_as(ada, engine.frame_id(ada)) == ada);
}

struct Quicksand {
    static std::optional<float> height(ng_point /*at*/, float /*around*/) { return 2; }
    static bool is_clear(ng_point3 /*from*/, ng_point3 /*to*/) { throw std::runtime_error("sunk"); }
    static std::vector<ng_point3> route(const ng_route_query &query) { return {100, query.to}; }
};

void grounds_answer_and_may_throw() {
    Engine engine;
    const std::vector<float> heights{0, 8, 0, 0, 8, 0};
    const auto hills = engine.add_map({40, 9}, {{"ground", ninegrid::Ground({0, 0, 40, 9}, heights, 3)}});
    EXPECT(engine.floor(hills, {10, 1}) == 4 && !engine.line_of_sight(hills, {1, 1}, {39, 1}));
    const auto marsh =
        engine.add_map({9, 9}, {{"ground", ninegrid::Ground(1, std::make_shared<Quicksand>())}});
    EXPECT(engine.route(marsh, {1, 1}, {2, 2}).size() == 100);
    EXPECT(is_refused(NG_STATUS_PANIC, "ground", [&] { engine.line_of_sight(marsh, {1, 1}, {2, 2}); }));
}

std::string path_in(const char *variable) {
    const char *path = std::getenv(variable);
    return path == nullptr ? "" : path;
}

void a_file_gives_its_contents_and_its_grounds() {
    const ninegrid::WorldFile later(path_in("NINEGRID_FORT"), 100);
    EXPECT(later.spawn_of(1) == nullptr && later.spawn_of(100) == later.spawns().data());
    const ninegrid::WorldFile fort(path_in("NINEGRID_FORT"));
    const ng_file_marker &patrol = ninegrid::markers(fort.maps()[0])[0];
    EXPECT(std::string(patrol.layer) == "patrols" && ninegrid::points(patrol).size() == 4);
    EXPECT(ninegrid::property(*fort.spawn_of(3), "gold")->number == 25 && fort.spawn_of(8) == nullptr);
    Engine engine;
    const ninegrid::MapId map = fort.spawn_all(engine, ninegrid::MapSettings().view_radius(9)).maps.at(0);
    EXPECT(engine.get(fort.respawn(engine, 3, map)).entity.at.x == 33 && engine.walls(map).at(0).x1 == 48);

    const auto settings = [&] {
        const ninegrid::WorldFile keep(path_in("NINEGRID_KEEP"));
        keep.spawn_all(engine);
        return keep.settings();
    }();
    EXPECT(Engine::restore(engine.save(), settings).maps().size() == 2);
    EXPECT(is_refused(NG_STATUS_BAD_FILE, "no.tmx: ", [] { return ninegrid::WorldFile("no.tmx"); }));
}

} // namespace

int main() try {
    EXPECT(ninegrid::version() == VERSION);
    settings_take_each_sort_of_value();
    typed_settings_reach_the_engine();
    errors_and_warnings_have_the_names_and_numbers_of_cpp();
    clients_get_poses_with_y_up();
    a_taunt_takes_the_highest_threat();
    monsters_are_held_scared_and_led_by_legs();
    lists_grow_and_engines_move();
    frames_carry_data_and_messages();
    grounds_answer_and_may_throw();
    a_file_gives_its_contents_and_its_grounds();
    what_the_veto_throws_comes_out();
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
