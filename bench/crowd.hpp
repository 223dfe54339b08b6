// The game that the server's benchmark replicates: units that walk about, a tenth in each tick.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace bench {

struct stance {
    float x, y, z, yaw;
};

struct gait {
    float velocity_x, velocity_y, speed;
    uint32_t animation;
};

struct condition {
    uint32_t health, armour, ammo, weapon, team, model, flags, score;
};

struct Unit {
    stance place;
    gait walk;
    condition status;
};

static_assert(sizeof(Unit) == 64);

enum class Interest {
    tenth, // A random one.
    all,
    nearest, // Those within a radius of a unit of its own, which are 500 on average.
};

struct Crowd {
    std::mt19937_64 random;
    std::vector<Unit> units;
    std::vector<uint32_t> order;               // Its first tenth changed in the last tick.
    std::vector<std::vector<uint32_t>> scopes; // What each client sees at the start, ascending.
    std::vector<uint32_t> viewers;             // The unit that each client looks from.
    std::vector<uint64_t> changed_at;
    uint64_t tick = 0;

    Crowd(size_t count, size_t clients, Interest interest)
        : random(count), units(count), order(count), scopes(clients), changed_at(count) {
        std::iota(order.begin(), order.end(), 0);
        for (Unit &unit : units) {
            unit.place = {between(-1000, 1000), between(-1000, 1000), between(0, 50),
                          between(-3, 3)};
            unit.walk.speed = between(2, 8);
            unit.status = {100, roll(100), roll(200), roll(8), roll(4), roll(50), roll(4), 0};
            steer(unit);
        }
        for (std::vector<uint32_t> &scope : scopes) {
            pick_a_tenth();
            const size_t size = interest == Interest::all ? count : tenth();
            scope.assign(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(size));
            if (interest == Interest::nearest) scope = near(viewers.emplace_back(central_unit()));
            std::sort(scope.begin(), scope.end());
        }
    }

    size_t tenth() const { return units.size() / 10; }
    float radius() const {
        return 2000 * std::sqrt(500 / 3.14159F / static_cast<float>(units.size()));
    }

    uint32_t central_unit() {
        for (;;) {
            const uint32_t unit = roll(units.size());
            const stance &at = units[unit].place;
            if (std::max(std::abs(at.x), std::abs(at.y)) + radius() < 1000) return unit;
        }
    }

    std::vector<uint32_t> near(uint32_t viewer) const {
        const stance &centre = units[viewer].place;
        const float most = radius() * radius();
        std::vector<uint32_t> found;
        for (uint32_t i = 0; i < units.size(); i++) {
            const float x = units[i].place.x - centre.x, y = units[i].place.y - centre.y;
            if (x * x + y * y <= most) found.push_back(i);
        }
        return found;
    }

    size_t seen_count() const {
        size_t count = 0;
        for (const std::vector<uint32_t> &scope : scopes) count += scope.size();
        return count;
    }

    uint32_t roll(size_t sides) { return static_cast<uint32_t>(random() % sides); }

    float between(float least, float most) {
        return least + (most - least) * static_cast<float>(roll(1 << 24)) / (1 << 24);
    }

    void pick_a_tenth() {
        for (size_t i = 0; i < tenth(); i++) std::swap(order[i], order[i + roll(order.size() - i)]);
    }

    void steer(Unit &unit) {
        unit.place.yaw += between(-0.3F, 0.3F);
        unit.walk.velocity_x = unit.walk.speed * std::cos(unit.place.yaw);
        unit.walk.velocity_y = unit.walk.speed * std::sin(unit.place.yaw);
    }

    void step() {
        tick++;
        pick_a_tenth();
        for (size_t i = 0; i < tenth(); i++) {
            Unit &unit = units[order[i]];
            changed_at[order[i]] = tick;
            if (roll(4) == 0) steer(unit);
            unit.place.x += unit.walk.velocity_x / 30;
            unit.place.y += unit.walk.velocity_y / 30;
            if (roll(2) == 0) unit.place.z += between(-0.05F, 0.05F);
            if (roll(8) == 0) unit.walk.animation = roll(16);
            if (roll(8) == 0) unit.status.health = (unit.status.health + 100 - roll(20)) % 101;
            if (roll(8) == 0) unit.status.ammo = (unit.status.ammo + 199) % 200;
        }
    }
};

} // namespace bench
