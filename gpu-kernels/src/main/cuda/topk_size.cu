// TopKSize.java.
#include "reduction_size.cuh"

KERNEL reduction_sizes(Column n, Column k, Column recall, Column rank, Column override, i64* sizes, int* log2s,
                       u32* validity, int* fault) {
  FOR_EACH(row, n.size) {
    if (!(n.valid(row) && k.valid(row) && recall.valid(row) && rank.valid(row) && override.valid(row))) {
      clear_valid(validity, row);
      continue;
    }
    double target = (float)number_of(recall.kind, recall.bits(row));
    i64 whole = override.bits(row) < 0 ? n.bits(row) : override.bits(row);
    bool exact = k.bits(row) == 1 || target == 1;
    double bins = exact ? INFINITY : (double)(1 - k.bits(row)) / log(target);
    // So close to a whole number, the last bit of the logarithm decides, and the JVM's is the rule.
    bool doubtful = !exact && fabs(bins - rint(bins)) <= bins * 0x1p-48;
    if (n.bits(row) < 0 || k.bits(row) < 1 || !(target > 0 && target <= 1) || rank.bits(row) < 1 ||
        whole < n.bits(row) || doubtful) {
      *fault = 1;
      continue;
    }
    Reduction result =
        reduction_size(n.bits(row), k.bits(row), __double2ll_rz(bins), rank.bits(row) == 1 ? 1024 : 128, whole);
    sizes[row] = result.size;
    log2s[row] = result.log2;
  }
}
