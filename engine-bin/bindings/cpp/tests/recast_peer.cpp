// Recast and Detour, for the benchmark to compare with. Each form reads pairs of places from standard input.
//   recast_peer LEVEL.obj TILES.bin CELLS_IN_TILE
//     Bakes a mesh, saves the tiles as RecastDemo would, and prints how many microseconds a route takes.
//   recast_peer TILES.bin
//     Prints 1 for each pair that has a route on those tiles, and 0 for each that has none.

#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include "../examples/tile_set.hpp"

namespace {

constexpr float cell = 0.3F;
constexpr float layer = 0.2F;
constexpr int border = 5;

struct Mesh {
    std::vector<float> corners;
    std::vector<int> triangles;
    std::array<float, 3> low{}, high{};
};

Mesh read_mesh(const char *path) {
    Mesh mesh;
    std::ifstream file(path);
    for (std::string line, word; std::getline(file, line);) {
        std::istringstream words(line);
        words >> word;
        for (float along = 0; word == "v" && words >> along;) {
            mesh.corners.push_back(along);
        }
        std::vector<int> face;
        for (std::string corner; word == "f" && words >> corner;) {
            face.push_back(std::stoi(corner) - 1);
        }
        for (std::size_t last = 2; last < face.size(); ++last) {
            mesh.triangles.insert(mesh.triangles.end(), {face[0], face[last - 1], face[last]});
        }
    }
    rcCalcBounds(mesh.corners.data(), static_cast<int>(mesh.corners.size() / 3), mesh.low.data(),
                 mesh.high.data());
    return mesh;
}

void bake_tile(const Mesh &mesh, int column, int row, int cells, dtNavMesh &navmesh) {
    const auto edge = [&](std::size_t axis, int offset) {
        return mesh.low.at(axis) + static_cast<float>(offset) * cell;
    };
    const std::array low{edge(0, column * cells - border), mesh.low[1], edge(2, row * cells - border)};
    const std::array high{edge(0, (column + 1) * cells + border), mesh.high[1],
                          edge(2, (row + 1) * cells + border)};
    const auto corners = static_cast<int>(mesh.corners.size() / 3);
    const auto triangles = static_cast<int>(mesh.triangles.size() / 3);
    rcContext context(false);
    rcHeightfield field;
    rcCompactHeightfield &compact = *rcAllocCompactHeightfield();
    rcContourSet &contours = *rcAllocContourSet();
    rcPolyMesh &polygons = *rcAllocPolyMesh();
    rcPolyMeshDetail &details = *rcAllocPolyMeshDetail();
    std::vector<unsigned char> areas(mesh.triangles.size() / 3);
    rcCreateHeightfield(&context, field, cells + 2 * border, cells + 2 * border, low.data(), high.data(),
                        cell, layer);
    rcMarkWalkableTriangles(&context, 45, mesh.corners.data(), corners, mesh.triangles.data(), triangles,
                            areas.data());
    rcRasterizeTriangles(&context, mesh.corners.data(), corners, mesh.triangles.data(), areas.data(),
                         triangles, field, 4);
    rcFilterLowHangingWalkableObstacles(&context, 4, field);
    rcFilterLedgeSpans(&context, 10, 4, field);
    rcFilterWalkableLowHeightSpans(&context, 10, field);
    rcBuildCompactHeightfield(&context, 10, 4, field, compact);
    rcErodeWalkableArea(&context, 2, compact);
    rcBuildDistanceField(&context, compact);
    rcBuildRegions(&context, compact, border, 64, 400);
    rcBuildContours(&context, compact, 1.3F, 40, contours);
    rcBuildPolyMesh(&context, contours, 6, polygons);
    rcBuildPolyMeshDetail(&context, polygons, compact, 6 * cell, layer, details);
    const std::vector<unsigned short> flags(static_cast<std::size_t>(polygons.npolys), 1);

    dtNavMeshCreateParams tile{polygons.verts,
                               polygons.nverts,
                               polygons.polys,
                               flags.data(),
                               polygons.areas,
                               polygons.npolys,
                               6,
                               details.meshes,
                               details.verts,
                               details.nverts,
                               details.tris,
                               details.ntris,
                               nullptr,
                               nullptr,
                               nullptr,
                               nullptr,
                               nullptr,
                               nullptr,
                               0,
                               0,
                               column,
                               row,
                               0,
                               {},
                               {},
                               2,
                               0.6F,
                               0.9F,
                               cell,
                               layer,
                               true};
    rcVcopy(tile.bmin, polygons.bmin);
    rcVcopy(tile.bmax, polygons.bmax);
    unsigned char *data = nullptr;
    if (int size = 0; polygons.npolys > 0 && dtCreateNavMeshData(&tile, &data, &size)) {
        navmesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr);
    }
    rcFreeCompactHeightfield(&compact);
    rcFreeContourSet(&contours);
    rcFreePolyMesh(&polygons);
    rcFreePolyMeshDetail(&details);
}

void save(const dtNavMesh &navmesh, const char *path) {
    std::vector<const dtMeshTile *> tiles;
    for (int index = 0; index < navmesh.getMaxTiles(); ++index) {
        if (navmesh.getTile(index)->header != nullptr) {
            tiles.push_back(navmesh.getTile(index));
        }
    }
    std::ofstream file(path, std::ios::binary);
    const auto write = [&](const auto &value) {
        file.write(reinterpret_cast<const char *>(&value), sizeof value);
    };
    write(std::array{'M' << 24 | 'S' << 16 | 'E' << 8 | 'T', 1, static_cast<int>(tiles.size())});
    write(*navmesh.getParams());
    for (const dtMeshTile *tile : tiles) {
        write(navmesh.getTileRef(tile));
        write(tile->dataSize);
        file.write(reinterpret_cast<const char *>(tile->data), tile->dataSize);
    }
}

double time_routes(const dtNavMesh &navmesh, const std::vector<float> &pairs) {
    constexpr int rounds = 50;
    constexpr std::array<float, 3> within{2, 4, 2};
    dtNavMeshQuery query;
    query.init(&navmesh, 4096);
    const dtQueryFilter filter;
    std::array<dtPolyRef, 1024> path{};
    std::array<float, 768> corners{};
    std::size_t routes = 0;
    const auto started = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t at = 0; at + 6 <= pairs.size(); at += 6, ++routes) {
            dtPolyRef from = 0;
            dtPolyRef to = 0;
            int polygons = 0;
            int count = 0;
            query.findNearestPoly(&pairs[at], within.data(), &filter, &from, nullptr);
            query.findNearestPoly(&pairs[at + 3], within.data(), &filter, &to, nullptr);
            query.findPath(from, to, &pairs[at], &pairs[at + 3], &filter, path.data(), &polygons, 1024);
            query.findStraightPath(&pairs[at], &pairs[at + 3], path.data(), polygons, corners.data(), nullptr,
                                   nullptr, &count, 256);
        }
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - started).count() /
           static_cast<double>(routes);
}

void tell_who_gets_where(const dtNavMesh &navmesh, const std::vector<float> &pairs) {
    constexpr int most_polygons = 65535;
    // Detour's boxes leave out the hills within a polygon, so a flat box may miss the polygon that it is on.
    constexpr std::array<float, 3> within{1, 500, 1};
    dtNavMeshQuery query;
    query.init(&navmesh, most_polygons);
    dtQueryFilter filter;
    filter.setExcludeFlags(disabled_flag);
    std::vector<dtPolyRef> path(most_polygons);
    for (std::size_t at = 0; at + 6 <= pairs.size(); at += 6) {
        dtPolyRef from = 0;
        dtPolyRef to = 0;
        int count = 0;
        query.findNearestPoly(&pairs[at], within.data(), &filter, &from, nullptr);
        query.findNearestPoly(&pairs[at + 3], within.data(), &filter, &to, nullptr);
        query.findPath(from, to, &pairs[at], &pairs[at + 3], &filter, path.data(), &count, most_polygons);
        std::cout << (count > 0 && path[static_cast<std::size_t>(count - 1)] == to ? "1\n" : "0\n");
    }
}

std::vector<float> read_pairs() {
    std::vector<float> pairs;
    for (float along = 0; std::cin >> along;) {
        pairs.push_back(along);
    }
    return pairs;
}

} // namespace

int main(int count, char **arguments) try {
    dtNavMesh navmesh;
    if (count == 2) {
        read_tile_set(arguments[1], navmesh);
        tell_who_gets_where(navmesh, read_pairs());
        return 0;
    }
    if (count != 4) {
        throw std::invalid_argument(
            "name a tile set; or a mesh, a tile set, and the side of a tile in cells");
    }
    const Mesh mesh = read_mesh(arguments[1]);
    const int cells = std::stoi(arguments[3]);
    int width = 0;
    int depth = 0;
    rcCalcGridSize(mesh.low.data(), mesh.high.data(), cell, &width, &depth);
    const float side = static_cast<float>(cells) * cell;
    const dtNavMeshParams params{{mesh.low[0], mesh.low[1], mesh.low[2]}, side, side, 256, 16384};
    navmesh.init(&params);
    for (int row = 0; row * cells < depth; ++row) {
        for (int column = 0; column * cells < width; ++column) {
            bake_tile(mesh, column, row, cells, navmesh);
        }
    }
    save(navmesh, arguments[2]);
    if (const std::vector<float> pairs = read_pairs(); !pairs.empty()) {
        std::cout << time_routes(navmesh, pairs) << '\n';
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
