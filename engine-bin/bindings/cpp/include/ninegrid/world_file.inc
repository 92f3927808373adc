// A part of ninegrid.hpp.

inline Span<ng_file_marker> markers(const ng_file_map &map) { return {map.markers, map.marker_count}; }
inline Span<ng_point> points(const ng_file_marker &marker) { return {marker.points, marker.point_count}; }

// The property with this name of a file's map, marker or spawn, or null.
template <class Owner> const ng_setting *property(const Owner &owner, const std::string &name) {
    for (const ng_setting &each : Span<ng_setting>(owner.properties, owner.property_count)) {
        if (name == each.key) {
            return &each;
        }
    }
    return nullptr;
}

// What WorldFile::spawn_all() has added: an id for each of the file's maps, and for each of its spawns.
struct Spawned {
    std::vector<MapId> maps;
    std::vector<EntityId> entities;
};

// The maps and spawns of a Tiled map, a spawn table, a 3D level or a scenario. Copies share them.
class WorldFile {
  public:
    // Its warnings go to on_warning. Its spawns' tags count from first_tag: give each file of an engine its own range.
    explicit WorldFile(const std::string &path, std::uint64_t first_tag = 1) : first_tag_(first_tag) {
        ng_world_file *opened = nullptr;
        if (!detail::accepted(ng_world_file_open(path.c_str(), first_tag, true, &opened))) {
            return;
        }
        file_.reset(opened, ng_world_file_free);
        const ng_file_contents *contents = nullptr;
        ng_world_file_contents(opened, &contents);
        contents_ = *contents;
        for (const std::string &warning : warnings()) {
            on_warning(warning);
        }
    }

    // A scenario's tick rate and seed, and the grounds that saves of its maps need.
    [[nodiscard]] EngineSettings settings() const {
        EngineSettings all;
        for (const ng_setting &raw :
             Span<ng_setting>(contents_.engine_settings, contents_.engine_setting_count)) {
            all.with(Setting(raw, file_));
        }
        return all;
    }
    [[nodiscard]] Span<ng_file_map> maps() const noexcept { return {contents_.maps, contents_.map_count}; }
    [[nodiscard]] Span<ng_file_spawn> spawns() const noexcept {
        return {contents_.spawns, contents_.spawn_count};
    }
    // The spawn with this tag, or null.
    [[nodiscard]] const ng_file_spawn *spawn_of(std::uint64_t tag) const noexcept {
        const std::uint64_t index = tag - first_tag_;
        return index < contents_.spawn_count ? &contents_.spawns[index] : nullptr;
    }
    [[nodiscard]] std::vector<std::string> warnings() const {
        std::vector<std::string> lines;
        const std::string all = contents_.warnings != nullptr ? contents_.warnings : "";
        for (std::size_t start = 0; start < all.size(); start += lines.back().size() + 1) {
            lines.push_back(all.substr(start, all.find('\n', start) - start));
        }
        return lines;
    }

    Spawned spawn_all(Engine &engine, const Settings &map_settings = {}) const {
        std::vector<std::uint64_t> maps(contents_.map_count);
        std::vector<EntityId> entities(contents_.spawn_count);
        engine.tell(ng_spawn_all, file_.get(), Engine::raw(map_settings).data(), map_settings.size(),
                    maps.data(), entities.data());
        engine.pass_on_warnings();
        return {{maps.begin(), maps.end()}, std::move(entities)};
    }
    EntityId respawn(Engine &engine, std::uint64_t tag, MapId map) const {
        return engine.ask<EntityId>(ng_respawn, file_.get(), tag, map);
    }

  private:
    std::uint64_t first_tag_;
    std::shared_ptr<ng_world_file> file_;
    ng_file_contents contents_{};
};
