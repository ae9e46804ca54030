// The inputs that the steps of a top-k share. TopKLaunch.java.
#pragma once
#include "order.cuh"

struct Scores {
  Column rows;
  Column values;
  i64 flip;  // all ones when the smallest are wanted

  // Entries hold positions among the elements of all rows.
  template <class T>
  DEVICE Entry<KeyOf<T>> present_entry(u32 at) const {
    return Entry<KeyOf<T>>::of(key_of(((const T*)values.data)[at]) ^ (KeyOf<T>)flip, at);
  }

  // None for a NULL.
  template <class T>
  DEVICE Entry<KeyOf<T>> entry(u32 at) const {
    auto entry = present_entry<T>(at);
    return values.valid(at) ? entry : Entry<KeyOf<T>>{};
  }
};

// The bins of each row; none for a row that stays whole. Each bin holds its winner's position, and
// is NULL while it has none.
struct Bins {
  Column rows;
  Column winners;

  DEVICE int count(int row) const { return rows.present() ? rows.length(row) : 0; }
  DEVICE u32& winner(int bin) const { return ((u32*)winners.data)[bin]; }
};
constexpr u32 NO_WINNER = ~0u;
