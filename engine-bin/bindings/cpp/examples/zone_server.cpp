// A zone server for a 3D level, on loopback and with POSIX sockets:  zone_server keep.toml [PORT]
//
// A client sends lines: `X Y FACING` for where it has stepped, and `swing`. It is sent frames, in which
// slot 0 of an entity has its name and slot 1 its health. The engine walks the monsters, and keeps everyone
// on the floors.

#include <chrono>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <thread>

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <ninegrid.hpp>

namespace {

using ninegrid::EntityId;

constexpr std::uint8_t full_health = 3;
constexpr std::uint64_t ticks_between_blows = 20;
constexpr std::uint64_t ticks_to_respawn = 200;
constexpr std::size_t most_unsent = 1 << 20;

struct Client {
    int socket;
    std::string unread;
    std::string unsent;
};

struct Fighter {
    std::uint8_t health = full_health;
    std::uint64_t next_blow = 0;
    // Whom a monster has within its reach.
    EntityId foe = 0;
};

class Zone {
  public:
    explicit Zone(const std::string &path) : file_(path), engine_(file_.settings().frames(true)) {
        const ninegrid::Spawned spawned = file_.spawn_all(engine_);
        map_ = spawned.maps.at(0);
        for (const ng_file_spawn &spawn : file_.spawns()) {
            if (std::string(spawn.name) == "start") {
                start_ = {spawn.at.x, spawn.at.y, spawn.z};
            } else if (spawn.entity_kind == NG_ENTITY_KIND_MONSTER) {
                enlist(spawned.entities[spawn.tag - 1], spawn.name);
            }
        }
    }

    void join(int socket) {
        const EntityId player =
            engine_.spawn(NG_ENTITY_KIND_PLAYER, map_, {start_.x, start_.y}, {{"speed", 7}, {"z", start_.z}});
        enlist(player, "player");
        clients_[player] = {socket, {}, {}};
    }

    void step() {
        for (auto each = clients_.begin(); each != clients_.end();) {
            auto &[player, client] = *each;
            if (receive(player, client) && flush(client)) {
                ++each;
                continue;
            }
            close(client.socket);
            engine_.despawn(player);
            fighters_.erase(player);
            each = clients_.erase(each);
        }
        while (!respawns_.empty() && respawns_.begin()->first <= now_) {
            const std::uint64_t tag = respawns_.extract(respawns_.begin()).mapped();
            enlist(file_.respawn(engine_, tag, map_), file_.spawn_of(tag)->name);
        }

        const ninegrid::Tick tick = engine_.tick();
        now_ = tick.number();
        for (const ng_frame &frame : tick.frames()) {
            if (const auto client = clients_.find(frame.viewer.id); client != clients_.end()) {
                client->second.unsent.append(frame.data, frame.data + frame.size);
                flush(client->second);
            }
        }
        fight(tick);
    }

  private:
    ninegrid::WorldFile file_;
    ninegrid::Engine engine_;
    ninegrid::MapId map_;
    ng_point3 start_{};
    std::uint64_t now_ = 0;
    std::map<EntityId, Client> clients_;
    std::map<EntityId, Fighter> fighters_;
    // The tags of dead monsters, by the tick in which they come back.
    std::multimap<std::uint64_t, std::uint64_t> respawns_;

    void enlist(EntityId id, const std::string &name) {
        fighters_[id] = {};
        engine_.set_data(id, 0, std::vector<std::uint8_t>(name.begin(), name.end()));
        set_health(id, full_health);
    }

    void set_health(EntityId id, std::uint8_t health) {
        fighters_.at(id).health = health;
        engine_.set_data(id, 1, {&health, 1});
    }

    // Both say whether the client is still there.
    bool receive(EntityId player, Client &client) {
        std::string bytes(4096, '\0');
        const ssize_t size = recv(client.socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
        if (size <= 0) {
            return size < 0 && errno == EAGAIN;
        }
        client.unread.append(bytes, 0, static_cast<std::size_t>(size));
        for (std::size_t end = 0; (end = client.unread.find('\n')) != std::string::npos;) {
            obey(player, client.unread.substr(0, end));
            client.unread.erase(0, end + 1);
        }
        return client.unread.size() < bytes.size();
    }

    static bool flush(Client &client) {
        const ssize_t sent =
            send(client.socket, client.unsent.data(), client.unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        client.unsent.erase(0, sent > 0 ? static_cast<std::size_t>(sent) : 0);
        return client.unsent.size() < most_unsent;
    }

    void obey(EntityId player, const std::string &line) {
        float x = 0;
        float y = 0;
        float facing = 0;
        if (std::istringstream(line) >> x >> y >> facing) {
            engine_.advance(player, ninegrid::Pose(x, y).with_facing(facing));
        } else if (line == "swing" && may_strike(fighters_.at(player))) {
            const ng_entity_info own = engine_.get(player);
            const ng_point3 at = own.entity.at;
            const ng_filter monsters{NG_ENTITY_KIND_MONSTER, 0, 0};
            for (const ng_entity &hit :
                 engine_.within_cone(map_, {at.x, at.y}, own.facing, 120, 2, monsters)) {
                if (std::abs(hit.at.z - at.z) < 2 && engine_.line_of_sight(map_, at, hit.at)) {
                    engine_.provoke(hit.id, player, 1);
                    wound(hit.id);
                }
            }
        }
    }

    bool may_strike(Fighter &fighter) const {
        const bool is_ready = now_ >= fighter.next_blow;
        if (is_ready) {
            fighter.next_blow = now_ + ticks_between_blows;
        }
        return is_ready;
    }

    void fight(const ninegrid::Tick &tick) {
        for (const ng_alert &alert : tick.alerts()) {
            const auto monster = fighters_.find(alert.observer.id);
            if (monster == fighters_.end()) {
                continue;
            }
            if (alert.kind == NG_ALERT_KIND_REACHED) {
                monster->second.foe = alert.subject.id;
            } else if (alert.kind == NG_ALERT_KIND_OUT_OF_REACH || alert.kind == NG_ALERT_KIND_DISENGAGED) {
                monster->second.foe = 0;
            } else if (alert.kind == NG_ALERT_KIND_RETURNING) {
                set_health(alert.observer.id, full_health);
            }
        }
        for (auto &[id, fighter] : fighters_) {
            if (clients_.count(fighter.foe) > 0 && may_strike(fighter)) {
                wound(fighter.foe);
            }
        }
    }

    void wound(EntityId id) {
        set_health(id, static_cast<std::uint8_t>(fighters_.at(id).health - 1));
        if (fighters_.at(id).health > 0) {
            return;
        }
        if (clients_.count(id) > 0) {
            engine_.move(id, start_);
            set_health(id, full_health);
        } else {
            respawns_.emplace(now_ + ticks_to_respawn, engine_.get(id).entity.tag);
            engine_.despawn(id);
            fighters_.erase(id);
        }
    }
};

int listen_on(std::uint16_t port) {
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    auto *any_address = reinterpret_cast<sockaddr *>(&address);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    const int on = 1;
    // Its connections inherit this.
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (bind(listener, any_address, size) != 0 || listen(listener, 64) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot listen");
    }
    fcntl(listener, F_SETFL, O_NONBLOCK);
    getsockname(listener, any_address, &size);
    std::cout << "listening on port " << ntohs(address.sin_port) << '\n' << std::flush;
    return listener;
}

} // namespace

int main(int count, char **arguments) try {
    if (count < 2) {
        throw std::invalid_argument("usage: zone_server WORLD [PORT]");
    }
    Zone zone(arguments[1]);
    const int listener = listen_on(static_cast<std::uint16_t>(count > 2 ? std::stoi(arguments[2]) : 7777));
    for (auto next = std::chrono::steady_clock::now();; next += std::chrono::milliseconds(50)) {
        std::this_thread::sleep_until(next);
        for (int socket = 0; (socket = accept(listener, nullptr, nullptr)) >= 0;) {
            zone.join(socket);
        }
        zone.step();
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
