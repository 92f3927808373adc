// A server that has its own Detour navmesh, and lends it to the engine as the ground of a map.
//   detour_ground keep.bin

#include <array>
#include <fstream>
#include <iostream>

#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>
#include <ninegrid.hpp>

namespace {

constexpr int most_polygons = 1024;

// Detour has y up, and so has the engine below. An ng_point is then x and z.
class DetourGround {
  public:
    // Reads a tile set as RecastDemo saves it.
    explicit DetourGround(const char *path) {
        std::ifstream file;
        file.exceptions(std::ios::failbit);
        file.open(path, std::ios::binary);
        const auto read = [&](auto &value) { file.read(reinterpret_cast<char *>(&value), sizeof value); };
        struct {
            int magic, version, tiles;
            dtNavMeshParams params;
        } set{};
        read(set);
        mesh_.init(&set.params);
        for (int count = 0; count < set.tiles; ++count) {
            struct {
                dtTileRef reference;
                int size;
            } tile{};
            read(tile);
            auto *data =
                static_cast<unsigned char *>(dtAlloc(static_cast<std::size_t>(tile.size), DT_ALLOC_PERM));
            file.read(reinterpret_cast<char *>(data), tile.size);
            mesh_.addTile(data, tile.size, DT_TILE_FREE_DATA, tile.reference, nullptr);
        }
        query_.init(&mesh_, 2048);
    }

    std::optional<float> height(ng_point at, float around) {
        const Spot spot = nearest({at.x, around, at.y}, {0.01F, 1000, 0.01F});
        const bool is_under = spot.polygon != 0 && std::hypot(spot.at.x - at.x, spot.at.z - at.y) < 0.01F;
        return is_under ? std::optional(spot.at.y) : std::nullopt;
    }

    // A real server asks its physics here. This one sees only as far as it could walk in a straight line.
    bool is_clear(ng_point3 from, ng_point3 to) {
        const Spot start = nearest({from.x, from.y - 1.6F, from.z}, {2, 2, 2});
        const Spot end = nearest({to.x, to.y - 1.6F, to.z}, {2, 2, 2});
        float share = 0;
        ng_point3 normal{};
        int count = 0;
        query_.raycast(start.polygon, &start.at.x, &end.at.x, &filter_, &share, &normal.x, path_.data(),
                       &count, most_polygons);
        return share > 0.999F &&
               std::abs(height({end.at.x, end.at.z}, start.at.y).value_or(end.at.y) - end.at.y) < 1;
    }

    // If the goal cannot be got to, Detour's route ends as near as it can. The engine judges whether that
    // will do.
    std::vector<ng_point3> route(const ng_route_query &query) {
        const Spot start = nearest(query.from, {2, 2, 2});
        const Spot end = nearest(query.to, {query.reach, query.reach, query.reach});
        int polygons = 0;
        query_.findPath(start.polygon, end.polygon, &start.at.x, &end.at.x, &filter_, path_.data(), &polygons,
                        most_polygons);
        if (polygons == 0) {
            return {};
        }
        ng_point3 last{};
        query_.closestPointOnPoly(path_.at(static_cast<std::size_t>(polygons - 1)), &end.at.x, &last.x,
                                  nullptr);
        std::vector<ng_point3> corners(64);
        int count = 0;
        query_.findStraightPath(&start.at.x, &last.x, path_.data(), polygons, &corners[0].x, nullptr, nullptr,
                                &count, static_cast<int>(corners.size()));
        corners.resize(static_cast<std::size_t>(count));
        return corners;
    }

  private:
    struct Spot {
        dtPolyRef polygon;
        ng_point3 at;
    };
    dtNavMesh mesh_;
    dtNavMeshQuery query_;
    dtQueryFilter filter_;
    std::array<dtPolyRef, most_polygons> path_{};

    Spot nearest(ng_point3 to, ng_point3 within) {
        Spot spot{0, to};
        query_.findNearestPoly(&to.x, &within.x, &filter_, &spot.polygon, &spot.at.x);
        return spot;
    }
};

} // namespace

int main(int count, char **arguments) try {
    if (count != 2) {
        throw std::invalid_argument("name a tile set");
    }
    const ninegrid::Ground keep(1, std::make_shared<DetourGround>(arguments[1]));
    ninegrid::Engine engine(ninegrid::Settings{{"up", "y"}});
    const auto map = engine.add_map({48, 36}, {{"ground", keep}});
    const auto archer = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {36, 8}, {{"z", 4}, {"chase", true}});
    const auto ada = engine.spawn(NG_ENTITY_KIND_PLAYER, map, {23, 8});
    engine.provoke(archer, ada);
    for (int ticks = 0; ticks < 1000; ++ticks) {
        for (const ng_alert &alert : engine.tick().alerts()) {
            if (alert.kind == NG_ALERT_KIND_REACHED) {
                std::cout << "the archer has come down from its tower, in " << ticks / 20 << " s\n";
                return 0;
            }
        }
    }
    throw std::runtime_error("the archer has found no way down");
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
