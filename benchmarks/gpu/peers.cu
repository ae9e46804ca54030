// Times CUB and libcu++ (CCCL 3.2) on the work of CudaCases.java, in CudaBenchmark's format.
// Usage: peers LOG2_SIZE
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#include <random>
#include <string>

using i64 = long long;
using u64 = unsigned long long;

// Hashing.mix.
__device__ u64 mix(u64 x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBull;
  return x ^ (x >> 31);
}

template <class T, class Value>
thrust::device_vector<T> tabulated(int n, Value value) {
  thrust::device_vector<T> values(n);
  thrust::tabulate(values.begin(), values.end(), value);
  return values;
}

struct Widen {
  template <class T>
  __device__ i64 operator()(T value) const { return value; }
};

// As in CUB, `run` only reports the size of its scratch memory when it is given none.
template <class T, class Run>
void report(const char* name, const char* peer, const thrust::device_vector<T>& result, Run run) {
  size_t bytes = 0;
  run(nullptr, bytes);
  thrust::device_vector<char> scratch(bytes + 1);
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  float times[7];
  for (float& time : times) {
    cudaEventRecord(start);
    run(scratch.data().get(), bytes);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&time, start, end);
  }
  std::sort(times, times + 7);
  i64 sum = thrust::transform_reduce(result.begin(), result.end(), Widen{}, 0ll, cuda::std::plus<i64>{});
  printf("%s\t%s\t%f\t%lld\n", name, peer, times[3], sum);
}

int main(int, char** arguments) {
  int n = 1 << atoi(arguments[1]);
  auto x = tabulated<i64>(n, [] __device__(int i) -> i64 { return mix(i) >> 56; });
  thrust::device_vector<i64> y(n);
  report("scan", "CUB", y, [&](void* scratch, size_t& bytes) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, x.data().get(), y.data().get(), n);
  });

  auto reals = tabulated<double>(n, [] __device__(int i) -> double { return mix(i) >> 56; });
  thrust::device_vector<double> sums(n);
  report("scan-doubles", "CUB", sums, [&](void* scratch, size_t& bytes) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, reals.data().get(), sums.data().get(), n);
  });

  auto rows = tabulated<int>(n, [] __device__(int i) -> int { return (mix(i) & 255) == 0; });
  thrust::inclusive_scan(rows.begin(), rows.end(), rows.begin());
  report("segmented-scan", "CUB", y, [&](void* scratch, size_t& bytes) {
    cub::DeviceScan::InclusiveSumByKey(scratch, bytes, rows.data().get(), x.data().get(), y.data().get(), n);
  });

  for (int size : {n, n / 8 * 5}) {
    cuda::shuffle_iterator order{cuda::random_bijection<u64>{(u64)size, std::mt19937{7}}};
    y.resize(size);
    report(size == n ? "permutation" : "permutation-uneven", "libcu++", y, [&](void*, size_t&) {
      thrust::copy(thrust::cuda::par_nosync, order, order + size, y.begin());
    });
  }

  auto scores = tabulated<float>(n, [] __device__(int i) -> float { return mix(i) >> 40; });
  auto any_order = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                            cuda::execution::output_ordering::unsorted);
  for (int k : {1, 100, 1000, 4096}) {
    thrust::device_vector<float> best(k);
    thrust::device_vector<int> indices(k);
    std::string name = k == 100 ? "topk-long" : "topk-long-k" + std::to_string(k);
    report(name.c_str(), "CUB", best, [&](void* scratch, size_t& bytes) {
      cub::DeviceTopK::MaxPairs(scratch, bytes, scores.data().get(), best.data().get(), cuda::counting_iterator<int>{0},
                                indices.data().get(), n, k, any_order);
    });
  }
}
