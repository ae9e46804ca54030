// A scan's arguments, and how its rows are shared out among blocks. ScanLaunch.java.
//
// Each row is cut into tiles from its own start, so that where it lies in the batch changes no bit
// of its result. The elements of all rows are also cut into windows of a tile's size, and a block
// takes the tiles that start in its window: one tile of a long row, or many short rows. The tiles
// of a row thus go to consecutive blocks.
#pragma once
#include "look_back.cuh"
#include "scan_steps.cuh"

// An option: absent, one value per row, or one per element.
struct Operand {
  Column rows;
  Column values;

  // Where the value for this element of the row is, or -1 for NULL.
  DEVICE int locate(int row, int element) const {
    if (!rows.present() || !rows.valid(row)) return -1;
    int at = rows.kind == LIST ? rows.start(row) + element : row;
    return values.valid(at) ? at : -1;
  }

  template <class T>
  DEVICE T get(int row, int element, T if_null) const {
    int at = locate(row, element);
    return at < 0 ? if_null : value_of<T>(values.kind, values.bits(at));
  }

  DEVICE bool fits(int row, int length) const { return rows.kind != LIST || !rows.valid(row) || rows.length(row) == length; }
};

// Whole tiles that a block scans at once. A tile whose row goes on is alone in its span.
struct alignas(16) Span {
  u32 begin;
  u32 end;
  int first_row;
  int last_row;
  u32 place;  // how many tiles of the first row come before
  bool continued;
};

// A window's tiles may be too long together, and then make two spans.
constexpr int SPANS_PER_WINDOW = 2;

// Flags that the kernels raise.
struct Findings {
  int bad_options;
  int overflow;
  int doubt;
  int scattered_weights;  // not laid out as the values are
};

// Positions and rows count in scan order, which is backwards under `reverse`, unless "stored".
struct Scan {
  Operand x, weight, initial, reset, floor, cap;
  Column out;  // laid out like x's elements
  Span* spans;
  Mailbox* mailboxes;
  u8* doubtful_rows;
  Findings* findings;
  i64 exclusive;
  i64 reverse;
  i64 refuse_overflow;

  DEVICE int stored_row(int row) const { return reverse ? x.rows.size - 1 - row : row; }

  // Where the first of the elements [at, at + count) in memory is.
  DEVICE u32 stored(u32 at, u32 count) const { return reverse ? x.values.size - at - count : at; }

  DEVICE u32 row_start(int row) const {
    return reverse ? x.values.size - x.rows.start(x.rows.size - row) : x.rows.start(row);
  }

  DEVICE int row_at(u32 at, int low, int high) const {
    return last_at_or_before(at, low, high, [&](int row) { return row_start(row); });
  }

  // The option's value for the element at this position of this row.
  template <class T>
  DEVICE T option(const Operand& operand, int row, u32 at, T if_null) const {
    return operand.get(stored_row(row), stored(at, 1) - x.rows.start(stored_row(row)), if_null);
  }

  DEVICE void plan(u32 window, u32 tile, u32 capacity) const {
    Span* planned = spans + (i64)SPANS_PER_WINDOW * window;
    planned[0] = planned[1] = {};
    u32 from = max(window * tile, row_start(0));
    u32 to = min((window + 1) * tile, row_start(x.rows.size));
    if (from >= to) return;
    int first_row = row_at(from, 0, x.rows.size - 1);
    int last_row = row_at(to - 1, first_row, x.rows.size - 1);
    u32 place = (from - row_start(first_row) + tile - 1) / tile;
    u32 begin = row_start(first_row) + place * tile;
    if (begin >= row_start(first_row + 1)) {
      begin = row_start(++first_row);
      place = 0;
    }
    if (begin >= to) return;
    u32 last_tile = to - 1 - (to - 1 - row_start(last_row)) % tile;
    u32 end = min(last_tile + tile, row_start(last_row + 1));
    bool continued = end < row_start(last_row + 1);
    if (last_tile == begin || (!continued && end - begin <= capacity)) {
      planned[0] = {begin, end, first_row, last_row, place, continued};
    } else {
      // The last tile goes first: later blocks may wait for it, and it waits for none.
      planned[0] = {last_tile, end, last_row, last_row, 0, continued};
      planned[1] = {begin, last_tile, first_row, last_row, place, false};
    }
  }
};
