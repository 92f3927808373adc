// A server that has its own Detour navmesh, and lends it to the engine as the ground of a map.
//   detour_ground keep.bin

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>

#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>
#include <ninegrid.hpp>

#include "tile_set.hpp"

namespace {

constexpr int most_polygons = 1024;
constexpr int most_corners = 64;
constexpr int most_detours = 16;
// Set for as long as one route is looked for, on polygons in which a wall is in its way.
constexpr unsigned short barred_flag = 0x8000;

// Where a straight stretch is in a wall, if it meets that: half way through.
std::optional<ng_point3> meeting(ng_point3 from, ng_point3 to, ng_area wall, ng_point heights) {
    float enters = 0;
    float leaves = 1;
    const auto narrow = [&](float start, float end, float low, float high) {
        if (start == end) {
            leaves = low <= start && start <= high ? leaves : -1;
            return;
        }
        const float one = (low - start) / (end - start);
        const float other = (high - start) / (end - start);
        enters = std::max(enters, std::min(one, other));
        leaves = std::min(leaves, std::max(one, other));
    };
    narrow(from.x, to.x, wall.x0, wall.x1);
    narrow(from.z, to.z, wall.y0, wall.y1);
    narrow(from.y, to.y, heights.x, heights.y);
    if (enters > leaves) {
        return std::nullopt;
    }
    const auto between = [&](float start, float end) {
        return start + (end - start) * (enters + leaves) / 2;
    };
    return ng_point3{between(from.x, to.x), between(from.y, to.y), between(from.z, to.z)};
}

std::optional<ng_point3> first_meeting(const std::vector<ng_point3> &corners, const ng_route_query &query) {
    for (std::size_t corner = 1; corner < corners.size(); ++corner) {
        for (std::size_t wall = 0; wall < query.wall_count; ++wall) {
            const auto place =
                meeting(corners[corner - 1], corners[corner], query.walls[wall], query.wall_heights[wall]);
            if (place) {
                return place;
            }
        }
    }
    return std::nullopt;
}

// Detour has y up, and so has the engine below. An ng_point is then x and z.
class DetourGround {
  public:
    explicit DetourGround(const char *path) {
        read_tile_set(path, mesh_);
        query_.init(&mesh_, 2048);
        filter_.setExcludeFlags(disabled_flag | barred_flag);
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

    // Detour knows nothing of the engine's doors. Where a route runs into one, that polygon is left out, and
    // Detour is asked again. A level whose doors have polygons of their own can set their flags instead.
    std::vector<ng_point3> route(const ng_route_query &query) {
        const Spot start = nearest(query.from, {2, 2, 2});
        const Spot end = nearest(query.to, {query.reach, query.reach, query.reach});
        std::vector<dtPolyRef> barred;
        std::vector<ng_point3> corners = find_corners(start, end, query.links);
        for (int detour = 0; detour < most_detours; ++detour) {
            const std::optional<ng_point3> place = first_meeting(corners, query);
            if (!place || polygons_ < 2) {
                break;
            }
            // The first and the last polygon cannot be left out, but the next to them can.
            dtPolyRef polygon = nearest(*place, {2, 2, 2}).polygon;
            if (polygon == start.polygon) {
                polygon = path_[1];
            } else if (polygon == end.polygon && polygons_ > 2) {
                polygon = path_.at(static_cast<std::size_t>(polygons_ - 2));
            }
            barred.push_back(polygon);
            set_barred(polygon, true);
            corners = find_corners(start, end, query.links);
        }
        for (const dtPolyRef polygon : barred) {
            set_barred(polygon, false);
        }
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
    // The latest route, and how many polygons it has.
    std::array<dtPolyRef, most_polygons> path_{};
    int polygons_ = 0;

    void set_barred(dtPolyRef polygon, bool is_barred) {
        unsigned short flags = 0;
        mesh_.getPolyFlags(polygon, &flags);
        mesh_.setPolyFlags(
            polygon, static_cast<unsigned short>(is_barred ? flags | barred_flag : flags & ~barred_flag));
    }

    // If the goal cannot be got to, Detour's route ends as near as it can. The engine judges whether that
    // will do.
    std::vector<ng_point3> find_corners(const Spot &start, const Spot &end, bool *links) {
        query_.findPath(start.polygon, end.polygon, &start.at.x, &end.at.x, &filter_, path_.data(),
                        &polygons_, most_polygons);
        if (polygons_ == 0) {
            return {};
        }
        ng_point3 last{};
        query_.closestPointOnPoly(path_.at(static_cast<std::size_t>(polygons_ - 1)), &end.at.x, &last.x,
                                  nullptr);
        std::vector<ng_point3> corners(most_corners);
        std::array<unsigned char, most_corners> flags{};
        int count = 0;
        query_.findStraightPath(&start.at.x, &last.x, path_.data(), polygons_, &corners[0].x, flags.data(),
                                nullptr, &count, most_corners);
        corners.resize(static_cast<std::size_t>(count));
        // Detour marks the corner at which a link starts, and the engine wants that at which it ends.
        for (std::size_t corner = 1; corner < corners.size(); ++corner) {
            links[corner] = (flags.at(corner - 1) & DT_STRAIGHTPATH_OFFMESH_CONNECTION) != 0;
        }
        return corners;
    }

    Spot nearest(ng_point3 to, ng_point3 within) {
        Spot spot{0, to};
        query_.findNearestPoly(&to.x, &within.x, &filter_, &spot.polygon, &spot.at.x);
        return spot;
    }
};

// In seconds.
int time_to_reach(ninegrid::Engine &engine, ninegrid::EntityId chaser, ninegrid::EntityId target) {
    engine.provoke(chaser, target);
    for (int ticks = 0; ticks < 1000; ++ticks) {
        for (const ng_alert &alert : engine.tick().alerts()) {
            if (alert.kind == NG_ALERT_KIND_REACHED) {
                return ticks / 20;
            }
        }
    }
    throw std::runtime_error("a chaser has found no way to its target");
}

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
    std::cout << "the archer has come down from its tower, in " << time_to_reach(engine, archer, ada)
              << " s\n";

    engine.set_wall(map, {10, 26, 14, 27}, true);
    const auto hound = engine.spawn(NG_ENTITY_KIND_MONSTER, map, {12, 32}, {{"chase", true}, {"leash", 60}});
    std::cout << "the hound has gone round the shut gate, in " << time_to_reach(engine, hound, ada) << " s\n";
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
