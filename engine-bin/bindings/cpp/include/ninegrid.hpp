// ninegrid for C++17. Each method is the function of the same name in ninegrid.h, which has the details
// and the rules for threads. A call that is refused throws ninegrid::Error; or, in a build without
// exceptions, goes to ninegrid::on_error. Most methods of Engine are in ninegrid/calls.inc, the typed
// settings in ninegrid/settings.inc, and WorldFile in ninegrid/world_file.inc.

#ifndef NINEGRID_HPP
#define NINEGRID_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ninegrid.h>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define NINEGRID_THROWS
#endif

namespace ninegrid {
#ifndef NINEGRID_THROWS
// Keeps the linker from mixing this code with that of a module that has exceptions.
inline namespace without_exceptions {
#endif

using EntityId = std::uint64_t;
using Save = std::vector<std::uint8_t>;

// It does not turn into an entity's id.
class MapId {
  public:
    MapId(std::uint64_t bits = 0) noexcept : bits_(bits) {}
    explicit operator std::uint64_t() const noexcept { return bits_; }
    friend bool operator==(MapId a, MapId b) noexcept { return a.bits_ == b.bits_; }
    friend bool operator!=(MapId a, MapId b) noexcept { return a.bits_ != b.bits_; }
    friend bool operator<(MapId a, MapId b) noexcept { return a.bits_ < b.bits_; }

  private:
    std::uint64_t bits_;
};

// {x, y} keeps the entity's height, and {x, y, z} sets it.
struct Pose : ng_pose {
    Pose(float x, float y) noexcept : ng_pose(ng_xy(x, y)) {}
    Pose(float x, float y, float z) noexcept : ng_pose(ng_xyz(x, y, z)) {}
    Pose(ng_point at) noexcept : Pose(at.x, at.y) {}
    Pose(ng_point3 at) noexcept : Pose(at.x, at.y, at.z) {}
    Pose(ng_pose pose) noexcept : ng_pose(pose) {}
    [[nodiscard]] Pose with_facing(float degrees) const noexcept { return ng_facing(*this, degrees); }
};

class Error : public std::runtime_error {
  public:
    explicit Error(ng_status status)
        : std::runtime_error(ng_last_error_in(NG_LANGUAGE_CPP)), status_(status) {}
    [[nodiscard]] ng_status status() const noexcept { return status_; }

  private:
    ng_status status_;
};

#ifndef NINEGRID_THROWS
// Is given each refusal. Set it before the first call. If yours returns, so does the refused call, with an id
// of 0 or an empty answer.
inline void (*on_error)(const Error &) = [](const Error &error) {
    static_cast<void>(std::fprintf(stderr, "ninegrid: %s\n", error.what()));
    std::abort();
};
#endif

namespace detail {

inline void print_warning(const std::string &warning) {
    static_cast<void>(std::fprintf(stderr, "ninegrid: warning: %s\n", warning.c_str()));
}

inline bool accepted(ng_status status) {
    if (status != NG_STATUS_OK) {
#ifdef NINEGRID_THROWS
        throw Error(status);
#else
        on_error(Error(status));
#endif
    }
    return status == NG_STATUS_OK;
}

// No exception may pass through the library, so a callback that throws answers -1.
template <class Call>
std::int32_t guarded(Call call, [[maybe_unused]] std::exception_ptr *thrown = nullptr) noexcept {
#ifdef NINEGRID_THROWS
    try {
        return static_cast<std::int32_t>(call());
    } catch (...) {
        if (thrown != nullptr) {
            *thrown = std::current_exception();
        }
        return -1;
    }
#else
    return static_cast<std::int32_t>(call());
#endif
}

} // namespace detail

// Is told of each setting that can have no effect. Set it before the first call.
inline void (*on_warning)(const std::string &) = detail::print_warning;

// Items that someone else owns.
template <class T> class Span {
  public:
    Span(const T *data, std::size_t size) noexcept : data_(data), size_(size) {}
    template <class Items, class = decltype(std::data(std::declval<const Items &>()))>
    Span(const Items &items) noexcept : Span(std::data(items), std::size(items)) {}

    [[nodiscard]] const T *begin() const noexcept { return data_; }
    [[nodiscard]] const T *end() const noexcept { return data_ + size_; }
    [[nodiscard]] const T *data() const noexcept { return data_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    const T &operator[](std::size_t index) const noexcept { return data_[index]; }

  private:
    const T *data_;
    std::size_t size_;
};

inline Span<ng_change> disappeared(const ng_view_batch &view) {
    return {view.disappeared, view.disappeared_count};
}
inline Span<ng_change> appeared(const ng_view_batch &view) { return {view.appeared, view.appeared_count}; }
inline Span<ng_update> moves(const ng_update_batch &batch) { return {batch.moves, batch.move_count}; }
inline Span<std::uint8_t> bytes(const ng_frame &frame) { return {frame.data, frame.size}; }
inline std::string version() { return ng_version(); }

// The events of one tick. They last until the engine's next tick.
class Tick {
  public:
    explicit Tick(const ng_events &events) noexcept : events_(events) {}
    [[nodiscard]] std::uint64_t number() const noexcept { return events_.tick; }
    [[nodiscard]] Span<ng_alert> alerts() const noexcept { return {events_.alerts, events_.alert_count}; }
    [[nodiscard]] Span<ng_view_batch> views() const noexcept { return {events_.views, events_.view_count}; }
    [[nodiscard]] Span<ng_update_batch> updates() const noexcept {
        return {events_.updates, events_.update_count};
    }
    [[nodiscard]] Span<ng_frame> frames() const noexcept { return {events_.frames, events_.frame_count}; }

  private:
    ng_events events_;
};

#include "ninegrid/ground.inc"

#include "ninegrid/setting.inc"

#include "ninegrid/settings.inc"

struct Arrival {
    MapId map;
    std::vector<ng_renamed> entities;
};

class Engine {
  public:
    explicit Engine(const Settings &settings = {})
        : Engine(made<ng_engine *>(ng_engine_new, raw(settings).data(), settings.size())) {}
    static Engine restore(Span<std::uint8_t> save, const Settings &settings = {}) {
        return Engine(
            made<ng_engine *>(ng_engine_restore, bytes(save), raw(settings).data(), settings.size()));
    }
    [[nodiscard]] ng_engine *handle() const noexcept { return engine_.get(); }

#include "ninegrid/calls.inc"

    MapId add_map(ng_point size, const Settings &settings = {}) {
        const auto map = ask<std::uint64_t>(ng_add_map, size, raw(settings).data(), settings.size());
        pass_on_warnings();
        return map;
    }
    void set_wall(MapId map, ng_area area, bool blocked, ng_obstacle obstacle = NG_OBSTACLE_WALL) {
        tell(ng_set_wall, map, area, obstacle, blocked);
    }
    void set_wall_between(MapId map, ng_area area, float low, float high, bool blocked,
                          ng_obstacle obstacle = NG_OBSTACLE_WALL) {
        tell(ng_set_wall_between, map, area, low, high, obstacle, blocked);
    }
    EntityId spawn(ng_entity_kind kind, MapId map, ng_point at, const Settings &settings = {}) {
        const auto entity = ask<EntityId>(ng_spawn, kind, map, at, raw(settings).data(), settings.size());
        pass_on_warnings();
        return entity;
    }
    void set(EntityId entity, const Settings &settings) {
        tell(ng_set, entity, raw(settings).data(), settings.size());
        pass_on_warnings();
    }
    void move(EntityId entity, Pose to) { tell(ng_move, entity, to); }
    void move_to_map(EntityId entity, MapId map, Pose to) { tell(ng_move_to_map, entity, map, to); }
    void move_many(Span<ng_step> steps) { tell(ng_move_many, steps.data(), steps.size()); }
    void advance_many(Span<ng_step> steps) { tell(ng_advance_many, steps.data(), steps.size()); }
    std::vector<ng_refusal> move_each(Span<ng_step> steps) {
        const auto refused = ask<std::size_t>(ng_move_each, steps.data(), steps.size());
        return refused == 0 ? std::vector<ng_refusal>() : refusals();
    }
    std::vector<ng_refusal> refusals() { return list<ng_refusal>(ng_refusals); }

    Tick tick() {
        const auto *events = ask<const ng_events *>(ng_tick);
        if (events != nullptr) {
            pass_on_warnings();
        }
        return Tick(events != nullptr ? *events : ng_events{});
    }

    // `is_clear` takes a const ng_sightline &. What it throws fails the engine, and is thrown on from here.
    template <class Veto> Tick tick_with(Veto &&is_clear) {
        struct Context {
            Veto &is_clear;
            std::exception_ptr thrown;
        } context{is_clear, nullptr};
        const auto veto = [](void *opaque, const ng_sightline *line) noexcept -> std::int32_t {
            auto &own = *static_cast<Context *>(opaque);
            return detail::guarded([&] { return own.is_clear(*line) ? 1 : 0; }, &own.thrown);
        };
        const ng_events *events = nullptr;
        const ng_status status = ng_tick_with(handle(), veto, &context, &events);
        if (context.thrown) {
            std::rethrow_exception(context.thrown);
        }
        if (!detail::accepted(status)) {
            return Tick(ng_events{});
        }
        pass_on_warnings();
        return Tick(*events);
    }

    std::uint64_t counter(const std::string &name) { return ask<std::uint64_t>(ng_counter, name.c_str()); }
    ng_entity_info get(EntityId entity) { return ask<ng_entity_info>(ng_get, entity); }
    Settings get_settings(EntityId entity) {
        const ng_setting *first = nullptr;
        const auto count = ask<std::size_t>(ng_get_settings, entity, &first);
        return Settings(first, first + count);
    }
    std::optional<EntityId> find(std::uint64_t tag) { return maybe<EntityId>(ng_find, tag); }
    std::vector<MapId> maps() {
        const auto bits = list<std::uint64_t>(ng_maps);
        return {bits.begin(), bits.end()};
    }
    std::string explain(EntityId observer, EntityId subject) {
        const auto *text = ask<const char *>(ng_explain, observer, subject);
        return text != nullptr ? text : "";
    }

    Save save() { return copied(ask<ng_bytes>(ng_save)); }
    Save save_recording() { return copied(ask<ng_bytes>(ng_save_recording)); }
    Save save_map(MapId map) { return copied(ask<ng_bytes>(ng_save_map, map)); }
    Save take_map(MapId map) { return copied(ask<ng_bytes>(ng_take_map, map)); }
    Save take_entity(EntityId entity) { return copied(ask<ng_bytes>(ng_take_entity, entity)); }
    Arrival put_map(Span<std::uint8_t> save) { return copied(ask<ng_arrival>(ng_put_map, bytes(save))); }
    Arrival put_entity(Span<std::uint8_t> save, MapId map, ng_point at) {
        return copied(ask<ng_arrival>(ng_put_entity, bytes(save), map, at));
    }

  private:
    friend class WorldFile;
    struct Free {
        void operator()(ng_engine *engine) const noexcept { ng_engine_free(engine); }
    };
    std::unique_ptr<ng_engine, Free> engine_;

    explicit Engine(ng_engine *engine) noexcept : engine_(engine) {
        if (engine != nullptr) {
            ng_keep_warnings(engine);
        }
    }

    void pass_on_warnings() {
        const char *warning = nullptr;
        while (ng_next_warning(handle(), NG_LANGUAGE_CPP, &warning) == NG_STATUS_OK && warning != nullptr) {
            on_warning(warning);
        }
    }

    template <class T> static T plain(T argument) { return argument; }
    static std::uint64_t plain(MapId map) { return static_cast<std::uint64_t>(map); }
    template <class T, class Function, class... Arguments>
    static T made(Function function, Arguments... arguments) {
        T answer{};
        detail::accepted(function(plain(arguments)..., &answer));
        return answer;
    }
    template <class T, class Function, class... Arguments> T ask(Function function, Arguments... arguments) {
        return made<T>(function, handle(), arguments...);
    }
    template <class Function, class... Arguments> void tell(Function function, Arguments... arguments) {
        detail::accepted(function(handle(), plain(arguments)...));
    }
    template <class T, class Function, class... Arguments>
    std::optional<T> maybe(Function function, Arguments... arguments) {
        T answer{};
        if (!detail::accepted(function(handle(), plain(arguments)..., &answer)) || is_none(answer)) {
            return std::nullopt;
        }
        return answer;
    }
    template <class T, class Function, class... Arguments>
    std::vector<T> list(Function function, Arguments... arguments) {
        std::vector<T> items;
        fill(items, function, arguments...);
        return items;
    }
    // It allocates only when the answer outgrows the vector.
    template <class T, class Function, class... Arguments>
    void fill(std::vector<T> &items, Function function, Arguments... arguments) {
        // Sizing a vector clears what it gains, so it gains little at a time.
        const std::size_t room = 2 * items.size() + 16;
        std::size_t count = items.capacity() > 0 && items.capacity() < room ? items.capacity() : room;
        ng_status status = NG_STATUS_TOO_SMALL;
        while (status == NG_STATUS_TOO_SMALL) {
            items.resize(count);
            status = function(handle(), plain(arguments)..., items.data(), items.size(), &count);
        }
        items.resize(status == NG_STATUS_OK ? count : 0);
        detail::accepted(status);
    }
    static std::vector<ng_setting> raw(const Settings &settings) {
        std::vector<ng_setting> all;
        all.reserve(settings.size());
        for (const Setting &setting : settings) {
            all.push_back(setting.raw());
        }
        return all;
    }
    static bool is_none(EntityId id) { return id == 0; }
    static bool is_none(float number) { return std::isnan(number); }
    static bool is_none(ng_point3 place) { return std::isnan(place.x); }
    static bool is_none(const ng_leg &leg) { return leg.walker.id == 0; }
    static ng_bytes bytes(Span<std::uint8_t> save) { return {save.data(), save.size()}; }
    static Save copied(ng_bytes save) { return {save.data, save.data + save.size}; }
    static Arrival copied(ng_arrival it) { return {it.map, {it.entities, it.entities + it.entity_count}}; }
};

#include "ninegrid/world_file.inc"

#ifndef NINEGRID_THROWS
} // namespace without_exceptions
#endif
} // namespace ninegrid

template <> struct std::hash<ninegrid::MapId> {
    std::size_t operator()(ninegrid::MapId map) const noexcept {
        return std::hash<std::uint64_t>()(static_cast<std::uint64_t>(map));
    }
};

#endif
