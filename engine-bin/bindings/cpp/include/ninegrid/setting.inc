// A part of ninegrid.hpp: settings by their keys, on which the typed ones are built.

// A key and its value: {"radius", 10}, {"chase", true}, {"view", "radius"}, {"layers", {0, 3}},
// {"ground", level}, or {"pack", std::nullopt} to unset it.
class Setting {
  public:
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    Setting(std::string key, T value)
        : key_(std::move(key)), raw_(ng_number(nullptr, static_cast<double>(value))) {
        if constexpr (std::is_same_v<T, bool>) {
            raw_ = ng_flag(nullptr, value);
        } else if constexpr (std::is_integral_v<T>) {
            raw_ = value > 0 ? ng_whole(nullptr, static_cast<std::uint64_t>(value)) : raw_;
        }
    }
    Setting(std::string key, std::string word)
        : key_(std::move(key)), word_(std::move(word)), raw_(ng_word(nullptr, nullptr)) {}
    Setting(std::string key, std::vector<float> list)
        : key_(std::move(key)), list_(std::move(list)), raw_(ng_list(nullptr, nullptr, 0)) {}
    Setting(std::string key, std::initializer_list<float> list)
        : Setting(std::move(key), std::vector<float>(list)) {}
    Setting(std::string key, std::nullopt_t /*unset*/) : key_(std::move(key)), raw_(ng_unset(nullptr)) {}
    Setting(std::string key, const std::vector<ng_point3> &places)
        : key_(std::move(key)), raw_(ng_places(nullptr, nullptr, 0)) {
        for (const ng_point3 &place : places) {
            list_.insert(list_.end(), {place.x, place.y, place.z});
        }
    }
    Setting(std::string key, const Ground &ground)
        : key_(std::move(key)), owner_(std::make_shared<Ground>(ground)),
          raw_(ng_on_ground(ground.handle())) {}
    // `owner` keeps alive the ground that it names.
    explicit Setting(const ng_setting &raw, std::shared_ptr<const void> owner = nullptr)
        : key_(raw.key), word_(raw.word != nullptr ? raw.word : ""), list_(raw.list, raw.list + raw.count),
          owner_(std::move(owner)), raw_(raw) {}

    // Its pointers last as long as this does.
    [[nodiscard]] ng_setting raw() const noexcept {
        return {key_.c_str(), raw_.sort, raw_.number, raw_.whole, word_.c_str(), list_.data(), list_.size()};
    }

  private:
    std::string key_;
    std::string word_;
    std::vector<float> list_;
    std::shared_ptr<const void> owner_;
    ng_setting raw_;
};

using Settings = std::vector<Setting>;

// EngineSettings, MapSettings and EntitySettings have a method for each setting, and serve as Settings:
// EntitySettings().radius(10).layers({0, 3}).pack(std::nullopt).
template <class Typed> class TypedSettings {
  public:
    // Adds one by its key.
    Typed &with(Setting setting) {
        settings_.push_back(std::move(setting));
        return static_cast<Typed &>(*this);
    }
    operator Settings() const { return settings_; }

  private:
    friend Typed;
    TypedSettings() = default;
    Settings settings_;
};

namespace detail {

// As the library takes a list. A float holds any layer or faction exactly.
template <class Item> std::vector<float> flat(const std::vector<Item> &items) {
    std::vector<float> numbers;
    for (const Item &item : items) {
        if constexpr (std::is_same_v<Item, ng_point>) {
            numbers.insert(numbers.end(), {item.x, item.y});
        } else if constexpr (std::is_same_v<Item, ng_area>) {
            numbers.insert(numbers.end(), {item.x0, item.y0, item.x1, item.y1});
        } else {
            numbers.push_back(static_cast<float>(item));
        }
    }
    return numbers;
}

} // namespace detail
