// Ownership, views, arrays, mirrors and devices.
#include <thread>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Objects);

using Floats = std::vector<float>;

CuMatrix<float> OneToSix() {
  const Floats values = {1, 2, 3, 4, 5, 6};
  return CuMatrix<float>(AsMatrix(values, 3));
}

TEST_P(Objects, StartAsZerosOnTheSelectedDevice) {
  EXPECT_EQ(ValuesOf(CuMatrix<float>(2, 3)), Floats(6));
  EXPECT_EQ(ValuesOf(CuVector<float>(5)), Floats(5));
  EXPECT_EQ(CuMatrix<float>(2, 3).IsOnGpu(), OnGpu());
  EXPECT_EQ(CuArray<int32>(1).IsOnGpu(), OnGpu());
  EXPECT_FALSE(Matrix<float>(2, 3).IsOnGpu());
  EXPECT_EQ(CuDevice::Instantiate().ActiveGpuId() >= 0, OnGpu());
}

TEST_P(Objects, CopiesAreDeepAndMovesAreNot) {
  static_assert(std::is_nothrow_move_constructible_v<CuMatrix<float>> &&
                std::is_nothrow_move_constructible_v<CuVector<double>> &&
                std::is_nothrow_move_constructible_v<CuArray<int32>>);
  static_assert(!std::is_copy_assignable_v<CuSubMatrix<float>> &&
                !std::is_copy_constructible_v<CuMatrixBase<float>>);
  CuMatrix<float> original = OneToSix();
  const float* memory = original.Data();
  CuMatrix<float> copy = original, assigned;
  assigned = original;
  original.SetZero();
  EXPECT_EQ(copy.Sum() + assigned.Sum(), 42);

  CuMatrix<float> moved = std::move(original);
  copy.Resize(1, 1);
  copy = std::move(moved);
  EXPECT_EQ(copy.Data(), memory);
  EXPECT_EQ(moved.NumRows() + original.NumRows(), 0);  // NOLINT(*-use-after-move,*.Move)
}

TEST_P(Objects, AssignmentFromItsOwnViewWorks) {
  CuMatrix<float> matrix = OneToSix();
  matrix = matrix.ColRange(1, 2);
  EXPECT_EQ(ValuesOf(matrix), (Floats{2, 3, 5, 6}));
  CuVector<float> vector = matrix.Row(1);
  vector = vector.Range(1, 1);
  EXPECT_EQ(ValuesOf(vector), Floats{6});
}

TEST_P(Objects, ResizeZeroesOrKeeps) {
  CuMatrix<float> matrix = OneToSix();
  matrix.Resize(3, 2, kCopyData);
  EXPECT_EQ(ValuesOf(matrix), (Floats{1, 2, 4, 5, 0, 0}));
  CuVector<float> vector(matrix.Row(1));
  vector.Resize(3, kCopyData);
  EXPECT_EQ(ValuesOf(vector), (Floats{4, 5, 0}));
  matrix.Resize(3, 2);
  EXPECT_EQ(matrix.Sum(), 0);
  matrix.Resize(0, 0);
  vector.Resize(0, kCopyData);
  EXPECT_EQ(matrix.Data(), nullptr);
  EXPECT_EQ(vector.Dim(), 0);
}

TEST_P(Objects, SwapWithAHostMatrixExchangesValues) {
  CuMatrix<float> matrix = OneToSix();
  Matrix<float> host(1, 1);
  host(0, 0) = 9;
  matrix.Swap(&host);
  EXPECT_EQ(ValuesOf(host), ValuesOf(OneToSix()));
  EXPECT_EQ(ValuesOf(matrix), Floats{9});
  EXPECT_EQ(matrix.IsOnGpu(), OnGpu());
  EXPECT_FALSE(host.IsOnGpu());
}

TEST_P(Objects, ViewsAndElementsReachTheOwnersMemory) {
  CuMatrix<float> matrix = OneToSix();
  CuSubMatrix<float>(matrix, 0, 2, 1, 2).Range(1, 1, 1, 1).Set(60);
  CuSubVector<float>(CuSubVector<float>(matrix, 0), 1, 1).Set(20);
  CuSubMatrix<float>(matrix.Data(), 2, 1, 3).Scale(-1);
  matrix(0, 2) += 30;
  matrix(1, 1) = matrix(0, 0);
  EXPECT_EQ(ValuesOf(matrix), (Floats{-1, 20, 33, -4, -1, 60}));
  EXPECT_EQ(std::as_const(matrix)(1, 2), 60);
  EXPECT_EQ(matrix.RowRange(2, 0).NumCols(), 0);
}

TEST_P(Objects, BadSizesAndRangesAreRefused) {
  CuMatrix<float> m = OneToSix();
  EXPECT_TRUE(FailsWith([&] { m.Resize(0, 3); }, {"0 x 3"}));
  EXPECT_TRUE(FailsWith([&] { m.Resize(-1, -1); }, {"-1 x -1"}));
  EXPECT_TRUE(FailsWith([] { CuVector<float>{-1}; }, {"length", "-1"}));
  EXPECT_TRUE(FailsWith([&] { m.RowRange(1, 2); }, {"2 rows from offset 1 of 2"}));
  EXPECT_TRUE(FailsWith([&] { m.ColRange(2, INT32_MAX); }, {"columns"}));
  EXPECT_TRUE(FailsWith([&] { m.Row(0).Range(-1, 1); }, {"offset -1"}));
  EXPECT_TRUE(FailsWith([&] { m(0, 3) = 1; }, {"index 3", "3 columns"}));
  EXPECT_TRUE(FailsWith([&] { CuSubMatrix<float>(m.Data(), 2, 3, -2); }, {"stride -2"}));
  EXPECT_TRUE(FailsWith([] { CuSubVector<float>(nullptr, 2); }, {"null"}));
}

TEST_P(Objects, HugeSizesFailAndLoseNothing) {
  CuMatrix<double> matrix(OneToSix());
  EXPECT_TRUE(FailsWith([&] { matrix.Resize(INT32_MAX, INT32_MAX); },
                        {"2147483647 x 2147483647", "overflows"}));
  EXPECT_TRUE(FailsWith([&] { matrix.Resize(1 << 23, 1 << 23); }, {"512.0 TiB", "out of memory"}));
  EXPECT_THROW(matrix.Resize(1 << 23, 1 << 23), OutOfMemoryError);
  EXPECT_EQ(matrix.Sum(), 21);
}

TEST_P(Objects, ArraysHoldPlainValues) {
  const auto contents = [](const CuArrayBase<int32>& array) {
    std::vector<int32> values;
    array.CopyToVec(&values);
    return values;
  };
  CuArray<int32> array(std::vector<int32>{1, 2, 3});
  const CuArray<int32> copy = array;
  array.Resize(5, kCopyData);
  CuSubArray<int32>(array, 1, 1).Set(7);
  EXPECT_EQ(contents(array), (std::vector<int32>{1, 7, 3, 0, 0}));
  EXPECT_EQ(contents(copy), (std::vector<int32>{1, 2, 3}));
  array.CopyFromArray(CuSubArray<int32>(array.Data() + 1, 2));
  EXPECT_EQ(contents(array), (std::vector<int32>{7, 3}));
  EXPECT_TRUE(FailsWith([&] { CuSubArray<int32>(array, 0, 1).CopyFromArray(copy); }, {"length 3"}));
  array.Destroy();
  EXPECT_TRUE(contents(array).empty());
}

TEST_P(Objects, ViewsOutliveAssignmentsOfTheSameSize) {
  CuMatrix<float> matrix(2, 2), ones(2, 2);
  ones.Set(1);
  const CuSubVector row(matrix, 1);
  matrix = CuMatrix(ones.RowRange(0, 2));
  EXPECT_EQ(row.Data(), matrix.RowData(1));
  EXPECT_EQ(row.Sum(), 2);

  SpMatrix<float> packed(3);
  const SubVector<float> elements(packed);
  packed = SpMatrix<float>(3);
  EXPECT_EQ(packed.Data(), elements.Data());

  CuArray<std::pair<int32, int32>> array(3);
  const auto* data = array.Data();
  array = CuArray<std::pair<int32, int32>>(3);
  EXPECT_EQ(array.Data(), data);

  Matrix<float> host;
  host.Swap(&matrix);
  EXPECT_EQ(host.RowData(1) == row.Data(), !OnGpu());
}

TEST_P(Objects, AViewWhoseRowsShareElementsCanOnlyBeRead) {
  const std::vector<float> values = {1, 2, 3, 4};
  const CuVector<float> line(AsMatrix(values, 4).Row(0));
  CuSubMatrix<float> frames(line.Data(), 2, 3, 1);
  const CuSubMatrix<float> repeated(line.Data(), 2, 3, 0);
  CuMatrix<float> sum(frames), square(2, 2);
  sum.AddMat(1, repeated);
  EXPECT_EQ(ValuesOf(sum), (std::vector<float>{2, 4, 6, 3, 5, 7}));
  EXPECT_EQ(ValuesOf(frames), (std::vector<float>{1, 2, 3, 2, 3, 4}));
  EXPECT_TRUE(FailsWith([&] { frames.Scale(2); }, {"stride 1", "only be read"}));
  EXPECT_TRUE(
      FailsWith([&] { square.AddMatMat(1, frames, kNoTrans, sum, kTrans, 0); }, {"product"}));
  EXPECT_TRUE(FailsWith([&] { line.Range(2, 2).AddColSumMat(1, repeated); }, {"overlap"}));
}

TEST_P(Objects, AMirrorMovesDataOnlyWhenAsked) {
  CuMatrix<float> matrix = OneToSix();
  HostMirror mirror(matrix);
  mirror.Host().Scale(2);
  EXPECT_EQ(matrix.Sum(), 21);
  mirror.Push();
  matrix.Add(1);
  EXPECT_EQ(mirror.Host().Sum(), 42);
  mirror.PullAsync();
  mirror.Wait();
  EXPECT_EQ(mirror.Host().Sum(), 48);

  CuSubMatrix<float> column = matrix.ColRange(1, 1);
  HostMirror part(column);
  part.Host().CopyFromMat(Matrix<float>(2, 1));
  part.Push();
  const CuSubVector<float> row = matrix.Row(1);
  EXPECT_EQ(ValuesOf(HostMirror(row).Host()), (Floats{9, 0, 13}));

  matrix.Resize(4, 4);
  EXPECT_TRUE(FailsWith([&] { mirror.Push(); }, {"2 x 3", "4 x 4"}));
  mirror.Pull();
  EXPECT_EQ(ValuesOf(mirror.Host()), Floats(16));
}

TEST_P(Objects, AJoinedThreadHasFinishedItsWork) {
  CuMatrix<float> matrix(1024, 1024);
  SynchronizeGpu();
  std::thread([&] {
    for (int i = 0; i < 200; ++i) matrix.Add(1);
  }).join();
  EXPECT_EQ(matrix.Sum(), 200 * 1024 * 1024);
}

TEST(Selection, BadChoicesAreErrors) {
  CuDevice& device = CuDevice::Instantiate();
  EXPECT_TRUE(FailsWith([&] { device.SelectGpuId("maybe"); }, {"yes, no, optional or wait"}));
  EXPECT_TRUE(FailsWith([&] { device.SelectGpuId(4096); }, {"GPU 4096"}));
  EXPECT_FALSE(device.Enabled());
}

TEST_F(GpuTest, EveryWayOfSelectingFindsTheGpu) {
  CuDevice& device = CuDevice::Instantiate();
  const int32 id = device.ActiveGpuId();
  for (const char* choice : {"yes", "wait"}) {
    SelectCpu();
    device.SelectGpuId(choice);
    EXPECT_EQ(device.ActiveGpuId(), id);
  }
  SelectCpu();
  device.SelectGpuId(id);
  EXPECT_TRUE(Mentions(device.DeviceName(), {"GPU " + std::to_string(id)}));
}

TEST_F(GpuTest, MixedDevicesAreRefusedExceptByCopies) {
  CuMatrix<float> on_gpu = OneToSix();
  SelectCpu();
  CuMatrix<float> on_cpu(2, 3);
  EXPECT_TRUE(FailsWith([&] { on_cpu.AddMat(1, on_gpu); }, {"mixed devices", "the CPU", "GPU"}));
  EXPECT_TRUE(FailsWith([&] { on_gpu.BinarizeProbs(on_cpu); }, {"mixed devices"}));
  EXPECT_TRUE(FailsWith([&] { VecVec(on_gpu.Row(0), on_cpu.Row(0)); }, {"mixed devices"}));
  on_cpu.CopyFromMat(on_gpu);
  EXPECT_EQ(on_cpu.Sum() + on_gpu.Sum(), 42);
}

TEST_F(GpuTest, ThePoolStaysSmallAndFlat) {
  CuDevice& device = CuDevice::Instantiate();
  device.ReleaseCachedMemory();
  const auto cycle = [] { CuMatrix<float>(1024, 1024).Add(1); };
  cycle();
  const CuMemoryUsage first = device.MemoryUsage();
  for (int i = 0; i < 1000; ++i) cycle();
  EXPECT_EQ(device.MemoryUsage().reserved, first.reserved);
  EXPECT_EQ(device.MemoryUsage().in_use, first.in_use);
  EXPECT_LE(first.reserved, size_t{128} << 20);
}

}  // namespace
}  // namespace kaldi::test
