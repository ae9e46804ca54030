// Selects and sorts the best of some entries with a team of threads and a small buffer.
#pragma once
#include "order.cuh"

// A team is a block or part of a warp. The teams of a warp keep in step, so all call `best` together.
template <class Key, int TEAM>
struct Selector {
  Entry<Key>* buffer;
  u32* filled;
  u32 capacity;  // well above any `keep`, unless it holds all entries

  DEVICE static u32 lane() { return threadIdx.x % TEAM; }
  DEVICE static void sync() { TEAM == BLOCK ? __syncthreads() : __syncwarp(); }

  // Whether some team in step with this one meets a condition on which its own threads agree.
  DEVICE static bool any_team(bool condition) { return TEAM >= WARP ? condition : __any_sync(WHOLE_WARP, condition); }

  // Counting takes more comparisons than a network, but next to no barriers.
  DEVICE void sort(u32 count) const {
    sync();
    any_team(count > (TEAM <= WARP ? 2 * TEAM : 3 * TEAM / 4)) ? sort_by_network(count) : sort_by_counting(count);
  }

  // Each entry goes behind all that beat it.
  DEVICE void sort_by_counting(u32 count) const {
    constexpr int OWN = TEAM <= WARP ? 2 : 1;
    Entry<Key> mine[OWN];
    u32 ranks[OWN] = {};
#pragma unroll
    for (int j = 0; j < OWN; j++) mine[j] = lane() + j * TEAM < count ? buffer[lane() + j * TEAM] : Entry<Key>{};
#pragma unroll 4
    for (u32 i = lane() < count ? 0 : count; i < count; i++) {
      Entry<Key> other = buffer[i];
#pragma unroll
      for (int j = 0; j < OWN; j++) ranks[j] += other.beats(mine[j]);
    }
    sync();
    // Missing entries all have one rank, so their slots are cleared first.
#pragma unroll
    for (int j = 0; j < OWN; j++) {
      if (lane() + j * TEAM < count) buffer[lane() + j * TEAM] = {};
    }
    sync();
#pragma unroll
    for (int j = 0; j < OWN; j++) {
      if (mine[j].exists()) buffer[ranks[j]] = mine[j];
    }
    sync();
  }

  // A bitonic network whose comparisons all point one way, so any count will do.
  DEVICE void sort_by_network(u32 count) const {
#pragma unroll 1
    for (u32 half = 1; any_team(half < count); half *= 2) {
#pragma unroll 1
      for (u32 distance = half, across = 2 * half - 1; distance > 0; distance /= 2, across = distance) {
#pragma unroll 1
        for (u32 pair = lane(), i; (i = pair + (pair & -distance)) < count; pair += TEAM) {
          if ((i ^ across) >= count) continue;
          Entry<Key> first = buffer[i];
          Entry<Key> second = buffer[i ^ across];
          if (second.beats(first)) {
            buffer[i] = second;
            buffer[i ^ across] = first;
          }
        }
        sync();
      }
    }
  }

  // Deals the entries into the buffer's slots, keeping each slot's best. The keep-th of those is at
  // most the keep-th of all, and for most orders not far below.
  template <class EntryAt>
  DEVICE Entry<Key> lower_bound(u32 count, u32 keep, EntryAt entry_at) const {
#pragma unroll 1
    for (u32 slot = lane(); slot < capacity; slot += TEAM) {
      Entry<Key> best{};
#pragma unroll 1
      for (u32 first = slot; first < count; first += LOADS * capacity) {
#pragma unroll
        for (int j = 0; j < LOADS; j++) best = better(best, entry_at(first + j * capacity < count ? first + j * capacity : first));
      }
      buffer[slot] = best;
    }
    sort(capacity);
    return buffer[keep - 1];
  }

  // Leaves the best `keep` of entry_at(0..count-1) in the buffer, in order, and says how many there
  // are. Entries that lose to `threshold` are left out; it rises to the last that is kept. If no
  // more than `tolerated` pass it, they are left as they come.
  template <class EntryAt>
  DEVICE u32 best(u32 count, u32 keep, u32 tolerated, Entry<Key>& threshold, EntryAt entry_at) const {
    sync();
    if (any_team(count > capacity && !threshold.exists())) threshold = better(threshold, lower_bound(count, keep, entry_at));
    return collect(keep, tolerated, threshold, [&](auto offer) {
#pragma unroll 1
      for (u32 first = lane(); first < count; first += LOADS * TEAM) {
        Entry<Key> entries[LOADS];
#pragma unroll
        for (int j = 0; j < LOADS; j++) entries[j] = entry_at(min(first + j * TEAM, count - 1));
#pragma unroll
        for (int j = 0; j < LOADS; j++) {
          if (first + j * TEAM < count) offer(entries[j]);
        }
      }
    });
  }

  // As `best` with no threshold given. A few narrow entries are read once, and held in registers.
  template <class EntryAt>
  DEVICE u32 best_of_row(u32 count, u32 keep, EntryAt entry_at) const {
    constexpr int HELD = 8;
    Entry<Key> threshold{};
    if (sizeof(Key) > 4 || TEAM > WARP || capacity != 2 * TEAM || any_team(count == 0 || count > HELD * TEAM)) {
      return best(count, keep, 0, threshold, entry_at);
    }
    Entry<Key> held[HELD];
    Entry<Key> slots[2] = {};
#pragma unroll
    for (int j = 0; j < HELD; j++) {
      Entry<Key> entry = entry_at(min(lane() + j * TEAM, count - 1));
      held[j] = lane() + j * TEAM < count ? entry : Entry<Key>{};
      slots[j % 2] = better(slots[j % 2], held[j]);
    }
    sync();
    buffer[lane()] = slots[0];
    buffer[lane() + TEAM] = slots[1];
    sync();
    sort_by_counting(2 * TEAM);
    threshold = buffer[keep - 1];
    return collect(keep, 0, threshold, [&](auto offer) {
#pragma unroll
      for (const Entry<Key>& entry : held) offer(entry);
    });
  }

 private:
  static constexpr int LOADS = 4;

  // `for_each` calls its argument on each of this thread's entries.
  template <class ForEach>
  DEVICE u32 collect(u32 keep, u32 tolerated, Entry<Key>& threshold, ForEach for_each) const {
    for (;;) {
      sync();
      if (lane() == 0) *filled = 0;
      sync();
      // Every real entry passes the lowest threshold, and a missing one does not.
      Entry<Key> least = better(threshold, Entry<Key>::of(0, ~0u - 1));
      for_each([&](const Entry<Key>& entry) {
        if (least.beats(entry)) return;
        u32 slot = atomicAdd(filled, 1);
        if (slot < capacity) buffer[slot] = entry;
      });
      sync();
      u32 passed = *filled;
      if (!any_team(passed > tolerated)) return passed;
      sort(min(passed, capacity));
      if (passed >= keep) threshold = buffer[keep - 1];
      // If some did not fit, the raised threshold lets fewer through next time.
      if (!any_team(passed > capacity)) return min(passed, keep);
    }
  }
};
