// Reads Detour's tiles as RecastDemo or KBEngine saves them.

#pragma once

#include <fstream>
#include <stdexcept>

#include <DetourNavMesh.h>

// The flag that RecastDemo calls "disabled".
constexpr unsigned short disabled_flag = 0x10;

inline void read_tile_set(const char *path, dtNavMesh &navmesh) {
    std::ifstream file;
    file.exceptions(std::ios::failbit);
    file.open(path, std::ios::binary);
    const auto read = [&](auto &value) { file.read(reinterpret_cast<char *>(&value), sizeof value); };
    // KBEngine's header begins with the version, and RecastDemo's has a word before that.
    int version = 0;
    read(version);
    if (version != 1) {
        read(version);
    }
    int tiles = 0;
    dtNavMeshParams params{};
    read(tiles);
    read(params);
    if (version != 1 || dtStatusFailed(navmesh.init(&params))) {
        throw std::runtime_error("this is no tile set");
    }
    for (int count = 0; count < tiles; ++count) {
        struct {
            dtTileRef reference;
            int size;
        } tile{};
        read(tile);
        auto *data =
            static_cast<unsigned char *>(dtAlloc(static_cast<std::size_t>(tile.size), DT_ALLOC_PERM));
        file.read(reinterpret_cast<char *>(data), tile.size);
        navmesh.addTile(data, tile.size, DT_TILE_FREE_DATA, tile.reference, nullptr);
    }
}
