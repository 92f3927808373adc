// A zone server in small: a scout walks past a guard, and the server tells the scout's client.

#include <iostream>
#include <vector>

#include <ninegrid.hpp>

namespace {

void tell_clients(const ninegrid::Tick &tick) {
    for (const auto &view : tick.views()) {
        for (const auto &change : ninegrid::disappeared(view)) {
            std::cout << "client " << view.viewer.tag << ": delete " << change.subject.tag << '\n';
        }
        for (const auto &change : ninegrid::appeared(view)) {
            std::cout << "client " << view.viewer.tag << ": create " << change.subject.tag << '\n';
        }
    }
    for (const auto &batch : tick.updates()) {
        for (const auto &update : ninegrid::moves(batch)) {
            std::cout << "client " << batch.viewer.tag << ": move " << update.subject.tag << " to "
                      << update.at.x << '\n';
        }
    }
}

} // namespace

int main() try {
    using ninegrid::EntitySettings;
    ninegrid::Engine engine(ninegrid::EngineSettings().updates(true));
    const auto camp =
        engine.add_map({200, 200}, ninegrid::MapSettings().view(ninegrid::ViewMode::radius).view_limit(100));
    engine.spawn(NG_ENTITY_KIND_MONSTER, camp, {100, 60}, EntitySettings().tag(1).radius(10));
    const auto scout = engine.spawn(NG_ENTITY_KIND_PLAYER, camp, {60, 60}, EntitySettings().tag(2));
    const auto cart = engine.spawn(NG_ENTITY_KIND_OBJECT, camp, {55, 60}, EntitySettings().tag(3));

    for (const float x : {60.0F, 100.0F, 140.0F}) {
        engine.move_many(std::vector<ng_step>{{scout, ng_xy(x, 60)}, {cart, ng_xy(x - 5, 60)}});
        const auto tick = engine.tick();
        for (const auto &alert : tick.alerts()) {
            if (alert.kind == NG_ALERT_KIND_SPOTTED) {
                std::cout << "monster " << alert.observer.tag << " spotted " << alert.subject.tag << '\n';
            }
        }
        tell_clients(tick);
    }
} catch (const ninegrid::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
