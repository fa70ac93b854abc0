// What CuDevice offers beside choosing a device, and the conveniences of the owners.
#include <set>

#include "tests/support/cases.h"
#include "util/parse-options.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Device);

CuDevice& TheDevice() { return CuDevice::Instantiate(); }

TEST_P(Device, MallocGivesMemoryWhereNewObjectsGo) {
  size_t pitch = 0;
  auto* memory = static_cast<float*>(TheDevice().MallocPitch(5 * sizeof(float), 3, &pitch));
  EXPECT_EQ(pitch, 256);
  CuSubMatrix<float> view(memory, 3, 5, 64);
  view.Set(2);
  EXPECT_EQ(view.IsOnGpu(), OnGpu());
  EXPECT_EQ(view.Sum(), 30);
  EXPECT_EQ(CuValue<float>(memory + 64), 2);
  TheDevice().Free(memory);
  EXPECT_TRUE(FailsWith([&] { TheDevice().Free(memory); }, {"already free"}));
  EXPECT_EQ(TheDevice().Malloc(0), nullptr);
  TheDevice().Free(nullptr);
  EXPECT_THROW(TheDevice().Malloc(SIZE_MAX), OutOfMemoryError);
}

TEST_P(Device, DebugStrideModeVariesStridesAndNoValues) {
  const std::vector<float> values = RandomValues<float>(15, 1);
  EXPECT_FALSE(TheDevice().SetDebugStrideMode(true));
  std::set<int32> strides;
  for (int i = 0; i < 4; ++i) {
    CuMatrix<float> matrix(AsMatrix(values, 5));
    strides.insert(matrix.Stride());
    matrix.Resize(3, 5, kCopyData, kStrideEqualNumCols);
    EXPECT_EQ(matrix.Stride(), 5);
    EXPECT_EQ(ValuesOf(matrix), values);
  }
  EXPECT_TRUE(TheDevice().SetDebugStrideMode(false));
  EXPECT_EQ(strides.size(), 4);
  EXPECT_EQ(CuMatrix<float>(3, 5).Stride(), 5);
}

TEST_P(Device, TheProfileNamesCallsWhenVerbose) {
  static std::string logged;
  logged.clear();
  const LogHandler before =
      SetLogHandler([](const LogMessageEnvelope&, const char* line) { logged += line; });
  CuMatrix<float> matrix(3, 3);
  matrix.InvertElements();
  TheDevice().PrintProfile();
  EXPECT_EQ(logged, "");
  SetVerboseLevel(1);
  matrix.Tanh(matrix);
  TheDevice().AccuProfile("MyKernel", CuTimer());
  TheDevice().PrintProfile();
  SetVerboseLevel(0);
  SetLogHandler(before);
  EXPECT_TRUE(Mentions(logged, {"MyKernel", "GPU memory", OnGpu() ? "Tanh" : ""}));
  EXPECT_FALSE(Mentions(logged, {"InvertElements"}));
}

TEST_P(Device, Tf32IsUsedOnRequestOnly) {
  CuMatrix<float> x(256, 256), unit(256, 256), product(256, 256);
  x.Set(1 + 0x1p-20F);
  unit.SetUnit();
  const auto is_exact = [&] {
    product.AddMatMat(1, x, kNoTrans, unit, kNoTrans, 0);
    return product.Equal(x);
  };
  EXPECT_TRUE(is_exact());
  ParseOptions options("");
  CuDevice::RegisterDeviceOptions(&options);
  RegisterCuAllocatorOptions(&options);
  const char* words[] = {"tool", "--print-args=false", "--cuda-use-tf32-compute",
                         "--cuda-memory-proportion=0.3"};
  options.Read(4, words);
  EXPECT_EQ(is_exact(), !OnGpu());
  CuDevice::EnableTf32Compute(false);
  EXPECT_TRUE(is_exact());
}

TEST_P(Device, MatAndVecAreHostViews) {
  CuMatrix<float> matrix(2, 2);
  CuVector<float> vector(2);
  if (OnGpu()) {
    EXPECT_TRUE(FailsWith([&] { matrix.Mat(); }, {"Mat", "2 x 2", "GPU"}));
    EXPECT_TRUE(FailsWith([&] { vector.Vec(); }, {"Vec", "GPU"}));
    return;
  }
  matrix.Mat()(1, 1) = 3;
  matrix.Resize(3, 2, kCopyData);
  vector.Vec().AddRowSumMat(1, matrix.Mat());
  EXPECT_EQ(matrix.Mat().NumRows(), 3);
  EXPECT_EQ(ValuesOf(vector), (std::vector<float>{0, 3}));
}

TEST_P(Device, OwnersRemoveAddAndSwap) {
  CuMatrix<float> matrix;
  std::istringstream text("[ 1 2 ; 3 4 ; 5 6 ] [ 1 1 ; 1 1 ] [ 7 8 ] [ 1 2 3 ]");
  text >> matrix;
  matrix.RemoveRow(1);
  matrix.Read(text, false, /*add=*/true);
  CuSubVector<float> row = matrix.Row(0);
  text >> row;
  EXPECT_TRUE(FailsWith([&] { text >> row; }, {"length 2", "length 3"}));
  CuMatrix<double> other;
  other.Swap(&matrix);
  EXPECT_EQ(matrix.NumRows(), 0);
  EXPECT_EQ(ValuesOf(other), (std::vector<double>{7, 8, 6, 7}));
  CuVector<double> vector = other.Row(1);
  vector.RemoveElement(0);
  EXPECT_EQ(ValuesOf(vector), std::vector<double>{7});
}

TEST_F(GpuTest, DescribesTheCard) {
  char model[100];
  TheDevice().DeviceGetName(model, sizeof model, TheDevice().ActiveGpuId());
  EXPECT_TRUE(Mentions(TheDevice().DeviceName(), {std::string("(") + model + ")"}));
  int64 free = 0, total = 0;
  GetFreeGpuMemory(&free, &total);
  EXPECT_TRUE(free > 0 && free < total);
  EXPECT_NE(GetCublasHandle(), nullptr);
  EXPECT_NO_THROW(TheDevice().CheckGpuHealth());
}

TEST_F(GpuTest, NoCallBorrowsMemoryTheSizeOfItsOperand) {
  constexpr int32 kSide = 4096;
  CuMatrix<float> y(kSide, kSide), x(kSide, kSide);
  CuVector<float> v(kSide);
  const Matrix<double> host(kSide, kSide);
  const CuSpMatrix<float> packed(kSide);
  x.SetRandn();
  TheDevice().ReleaseCachedMemory();
  const size_t before = TheDevice().MemoryUsage().in_use;
  y.CopyFromMat(host, kTrans);
  y.Transpose();
  y.SetRandn();
  y.ApplyLogSoftMaxPerRow();
  y.DiffLogSoftmaxPerRow(x, y);
  cu::DiffNormalizePerRow(x, y, 1, false, &y);
  y.AddSpMat(1, packed, x, kTrans, 1);
  v.AddDiagMatMat(1, x, kNoTrans, y, kNoTrans);
  v.AddRowSumMat(1, x);
  TraceMatMat(x, y);
  y.ApproxEqual(x);
  EXPECT_LT(TheDevice().MemoryUsage().peak_in_use - before, x.SizeInBytes() / 4);
}

// Each kernel may be scheduled before the last has ended, and must still see all its results.
TEST_F(GpuTest, BackToBackCallsSeeEachOther) {
  for (const int32 rows : {3, 3000}) {
    CuMatrix<float> a(rows, 1000), b(1000, rows);
    CuVector<float> sums(rows);
    for (int step = 0; step < 500; ++step) {
      a.Add(1);
      b.CopyFromMat(a, kTrans);
      sums.AddRowSumMat(0.001, b, 0);
      a.CopyColsFromVec(sums);
      if (step % 100 == 0) {
        ASSERT_NEAR(a.Min(), step + 1, 0.1);
      }
    }
    EXPECT_NEAR(a.Min(), 500, 0.1);
    EXPECT_NEAR(a.Max(), 500, 0.1);
  }
}

}  // namespace
}  // namespace kaldi::test
