// A part of ninegrid.hpp.

// The floors and geometry of a level, for the setting "ground" of maps and engines. Copies share it.
class Ground {
  public:
    // `own` has these methods, which ng_ground_new() describes. What one throws fails the engine.
    //   std::optional<float> height(ng_point at, float around);
    //   bool is_clear(ng_point3 from, ng_point3 to);
    //   std::vector<ng_point3> route(const ng_route_query &query);   // Empty for none.
    template <class Own>
    Ground(std::uint64_t fingerprint, std::shared_ptr<Own> own, bool is_thread_safe = false) {
        using Held = std::shared_ptr<Own>;
        const auto height = [](void *held, ng_point at, float around, float *answer) noexcept {
            return detail::guarded([&] {
                const std::optional<float> found = (*static_cast<Held *>(held))->height(at, around);
                *answer = found.value_or(0);
                return found.has_value();
            });
        };
        const auto is_clear = [](void *held, ng_point3 from, ng_point3 to) noexcept {
            return detail::guarded([&] { return (*static_cast<Held *>(held))->is_clear(from, to); });
        };
        const auto route = [](void *held, const ng_route_query *query, ng_point3 *corners,
                              std::size_t capacity) noexcept {
            return detail::guarded([&] {
                const std::vector<ng_point3> found = (*static_cast<Held *>(held))->route(*query);
                std::copy_n(found.begin(), (std::min)(found.size(), capacity), corners);
                return found.size();
            });
        };
        const auto release = [](void *held) noexcept { delete static_cast<Held *>(held); };
        ng_ground *made = nullptr;
        const ng_status status = ng_ground_new(fingerprint, new Held(std::move(own)), height, is_clear, route,
                                               release, is_thread_safe, &made);
        adopt(status, made);
    }
    Ground(ng_area area, Span<float> heights, std::size_t columns, float max_slope = 45) {
        ng_ground *made = nullptr;
        const ng_status status =
            ng_ground_from_heights(area, heights.data(), heights.size(), columns, max_slope, &made);
        adopt(status, made);
    }
    [[nodiscard]] const ng_ground *handle() const noexcept { return ground_.get(); }

  private:
    std::shared_ptr<ng_ground> ground_;

    void adopt(ng_status status, ng_ground *made) {
        if (detail::accepted(status)) {
            ground_.reset(made, ng_ground_free);
        }
    }
};
