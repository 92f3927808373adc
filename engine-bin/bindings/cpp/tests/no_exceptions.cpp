// The header as Unreal compiles it: without exceptions or run-time types, and beside its macros.

#include <cstdio>
#include <cstdlib>

#define check(holds) ((holds) ? void() : fail(__LINE__))
#define verify(holds) check(holds)
#define ensure(holds) check(holds)

#include <ninegrid.hpp>

namespace {

void fail(int line) {
    static_cast<void>(std::fprintf(stderr, "line %d does not hold\n", line));
    std::abort();
}

int &refusals() {
    static int count = 0;
    return count;
}

} // namespace

int main() {
    ninegrid::on_error = [](const ninegrid::Error &error) {
        check(error.status() != NG_STATUS_OK && *error.what() != 0);
        refusals()++;
    };
    ninegrid::Engine engine;
    const ninegrid::MapId map = engine.add_map({100, 100});
    const ninegrid::MapId nowhere;
    const auto guard = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {10, 10}, {{"ask_host", true}});
    const auto thief = engine.spawn(NG_ENTITY_KIND_PLAYER, map, {12, 10});
    check(refusals() == 0);

    check(engine.spawn(NG_ENTITY_KIND_PLAYER, map, {-5, 0}) == 0);
    check(engine.tick().alerts().empty());
    check(engine.explain(guard, 0).empty());
    check(engine.route(nowhere, {0, 0}, {1, 1}).empty());
    check(!engine.floor(nowhere, {0, 0}));
    check(engine.get_settings(0).empty());
    check(engine.take_entity(0).empty());
    check(refusals() == 7);

    const ninegrid::Tick tick = engine.tick_with([](const ng_sightline &) { return true; });
    check(tick.alerts().size() == 1 && tick.alerts()[0].subject.id == thief && refusals() == 7);
}
