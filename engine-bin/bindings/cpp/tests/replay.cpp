// Replays a workload as the C library's examples/replay.rs does, and prints the same two numbers.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>

#include <ninegrid.hpp>

namespace {

struct Head {
    std::uint32_t players, entities, ticks;
    float side;
};

struct Recorded {
    std::uint32_t number;
    ng_point to;
};

template <class T> std::vector<T> read(std::istream &file, std::size_t count) {
    std::vector<T> items(count);
    file.read(reinterpret_cast<char *>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
    return items;
}

std::uint64_t digest(std::uint64_t sum, const ninegrid::Tick &tick) {
    const auto add = [&sum](ng_entity_ref observer, ng_entity_ref subject, std::uint32_t detail) {
        sum = (sum * 31) + ((observer.tag << 40U) ^ (subject.tag << 20U) ^ detail);
    };
    for (const auto &alert : tick.alerts()) {
        add(alert.observer, alert.subject, alert.kind == NG_ALERT_KIND_SPOTTED ? 1 : 0);
    }
    for (const auto &view : tick.views()) {
        for (const auto &change : ninegrid::disappeared(view)) {
            add(view.viewer, change.subject, 2);
        }
        for (const auto &change : ninegrid::appeared(view)) {
            add(view.viewer, change.subject, 3);
        }
    }
    for (const auto &batch : tick.updates()) {
        for (const auto &it : ninegrid::moves(batch)) {
            add(batch.viewer, it.subject, static_cast<std::uint32_t>((it.at.x * 64) + (it.at.y * 128)));
        }
    }
    return sum;
}

} // namespace

int main(int count, char **arguments) try {
    std::ifstream file(arguments[count - 1], std::ios::binary);
    file.exceptions(std::ios::failbit);
    const Head head = read<Head>(file, 1)[0];
    ninegrid::Engine engine({{"threads", 1}, {"updates", true}});
    const auto map = engine.add_map({head.side, head.side}, {{"view", "radius"}});
    std::vector<ninegrid::EntityId> ids;
    for (const auto at : read<ng_point>(file, head.entities)) {
        const auto kind = ids.size() < head.players ? NG_ENTITY_KIND_PLAYER : NG_ENTITY_KIND_MONSTER;
        ids.push_back(engine.spawn(kind, map, at, {{"tag", ids.size()}}));
    }

    std::uint64_t sum = 0;
    std::vector<ng_step> steps;
    std::vector<std::chrono::steady_clock::duration> times;
    while (times.size() < head.ticks) {
        const auto moves = read<Recorded>(file, read<std::uint32_t>(file, 1)[0]);
        const auto started = std::chrono::steady_clock::now();
        steps.resize(moves.size());
        std::transform(moves.begin(), moves.end(), steps.begin(), [&ids](Recorded it) {
            return ng_step{ids[it.number], ninegrid::Pose(it.to)};
        });
        engine.move_many(steps);
        sum = digest(sum, engine.tick());
        times.push_back(std::chrono::steady_clock::now() - started);
    }
    std::sort(times.begin(), times.end());
    std::cout << sum << ' ' << times[times.size() / 2] / std::chrono::microseconds(1) << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
