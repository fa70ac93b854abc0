// Gathers and scatters, with indexes that repeat, that are -1 and that are out of range.
#include <numeric>
#include <thread>
#include <utility>

#include "tests/support/cases.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Indexing);

struct Indexes {
  Indexes(int32 count, int32 limit) : size(limit), values(count) {
    for (int32 i = 0; i < count; ++i)
      values[i] = static_cast<int32>((int64{i} * i + 2) % (size + 1)) - 1;
    if (count > 4) values[3] = -1, values[4] = size - 1;
    array = values;
  }
  bool Hits(int32 i) const { return values[i] >= 0; }
  int32 operator[](int32 i) const { return values[i]; }

  int32 size;
  std::vector<int32> values;
  CuArray<int32> array;
};

TEST_P(Indexing, Rows) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const Indexes at(t.rows, t.rows);
    std::vector<Real*> pointers(t.rows);
    std::vector<Exact> added(t.x.first.begin(), t.x.first.end());
    for (int32 r = 0; r < t.rows; ++r) {
      if (!at.Hits(r)) continue;
      pointers[r] = t.x.view.RowData(at[r]);
      for (int32 c = 0; c < t.cols; ++c) added[at[r] * t.cols + c] += 2 * t.y(r, c);
    }
    const CuArray<const Real*> sources({pointers.begin(), pointers.end()});
    const auto picked = [&](int32 r, int32 c) { return at.Hits(r) ? t.x(at[r], c) : 0; };
    for (const bool by_pointer : {false, true}) {
      by_pointer ? t.y.view.CopyRows(sources) : t.y.view.CopyRows(t.x.view, at.array);
      t.y.Expect(0, picked);
      by_pointer ? t.y.view.AddRows(2, sources) : t.y.view.AddRows(2, t.x.view, at.array);
      t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) + 2 * picked(r, c); });
      by_pointer ? t.y.view.AddToRows(2, CuArray<Real*>(pointers))
                 : t.y.view.AddToRows(2, at.array, &t.x.view);
      t.x.Expect(50, [&](int32 r, int32 c) { return added[r * t.cols + c]; });
    }
    t.y.view.MulRows(t.x.view, at.array);
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) * (at.Hits(r) ? picked(r, c) : 1); });
    cu::Randomize(t.x.view, CuSubArray<int32>(at.array, 0, t.rows / 2), &t.y.view);
    t.y.Expect(0, [&](int32 r, int32 c) { return r < t.rows / 2 ? picked(r, c) : t.y(r, c); });

    for (int32 r = 0; r < t.rows; ++r)
      pointers[r] = r == 1 ? nullptr : t.x.view.RowData(t.rows - 1 - r);
    t.y.view.CopyToRows(CuArray<Real*>(pointers));
    t.x.Expect(
        0, [&](int32 r, int32 c) { return r == t.rows - 2 ? t.x(r, c) : t.y(t.rows - 1 - r, c); });
  });
}

TEST_P(Indexing, ColumnsAndFrames) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const Sample<Real> x(t.rows, 5, t.margins, 3);
    const Indexes at(t.cols, 5);
    const auto picked = [&](int32 r, int32 c) { return at.Hits(c) ? x(r, at[c]) : 0; };
    cu::Copy(x.view, at.array, &t.y.view);
    t.y.Expect(0, picked);
    t.y.view.AddCols(x.view, at.array);
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) + picked(r, c); });

    const std::vector<int32> offsets = {-2, 1, INT32_MAX};
    Sample<Real> spliced(t.rows, 3 * t.cols, t.margins, 4);
    cu::Splice(t.x.view, CuArray<int32>(offsets), &spliced.view);
    spliced.Expect(0, [&](int32 r, int32 c) {
      return t.x(std::clamp<int64>(int64{r} + offsets[c / t.cols], 0, t.rows - 1), c % t.cols);
    });
    t.y.view.CopyRangeFromMatClamped(t.x.view, -2, t.rows - 3, 0, t.rows / 2);
    t.y.Expect(0, [&](int32 r, int32 c) {
      return r == t.rows - 1 ? t.y(r, c) : t.x(std::clamp(r - 2, 0, t.rows / 2), c);
    });
  });
}

TEST_P(Indexing, Ranges) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    constexpr int32 kLines = 6;
    std::vector<Int32Pair> ranges(std::max(t.rows, t.cols));
    for (int32 i = 0; i < static_cast<int32>(ranges.size()); ++i)
      ranges[i] = i % 9 == 8 ? Int32Pair{-1, -1} : Int32Pair{i % 3, 2 + i % 5};
    const CuArray<Int32Pair> array(ranges);
    const auto sum = [&](int32 i, const std::function<Exact(int32)>& term) {
      return SumTo(kLines, [&](int32 k) {
        return k >= ranges[i].first && k < ranges[i].second ? term(k) : 0;
      });
    };
    const Sample<Real> tall(t.rows, kLines, t.margins, 3), wide(kLines, t.cols, t.margins, 4);
    t.y.view.SumColumnRanges(tall.view, CuSubArray<Int32Pair>(array, 0, t.cols));
    t.y.Expect(4, [&](int32 r, int32 c) { return sum(c, [&](int32 k) { return tall(r, k); }); });
    t.y.view.AddRowRanges(wide.view, CuSubArray<Int32Pair>(array, 0, t.rows));
    t.y.Expect(4, [&](int32 r, int32 c) {
      return t.y(r, c) + sum(r, [&](int32 k) { return wide(k, c); });
    });
  });
}

TEST_P(Indexing, OneElementPerRow) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const Indexes at(t.rows, t.cols);
    t.y.view.AddToElements(2, at.array);
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) + (c == at[r] ? 2 : 0); });
    for (const MatrixTransposeType trans : kOrientations) {
      auto x = t.Another(3, trans), picked = t.Line(t.rows, 4);
      picked.Vector().CopyElements(x.view, trans, at.array);
      picked.Expect(0, [&](int32, int32 r) { return at.Hits(r) ? x.At(trans, r, at[r]) : 0; });
    }
    CuVector<Real> logs;
    t.y.view.DiffXent(at.array, &logs);
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) - (c == at[r] ? 1 : 0); });
    ASSERT_EQ(logs.Dim(), t.rows);
    ExpectNear(ValuesOf(logs), 1, 0, [&](int32 r, int32) {
      return std::log(std::max(at.Hits(r) ? t.y(r, at[r]) : 0, 1e-20L));
    });
  });
}

TEST_P(Indexing, ListsOfElements) {
  InBothPrecisions([]<class Real>(Real) {
    Sample<Real> y(3, 4, {1, 2}, 1);
    const std::vector<MatrixElement<Real>> elements = {{2, 3, 1}, {0, 1, 2}, {2, 3, 4}};
    const auto weight = [](int32 r, int32 c) {
      return r == 2 && c == 3 ? 5 : (r == 0 && c == 1 ? 2 : 0);
    };
    const auto added = [&](int32 r, int32 c) { return y(r, c) + 2 * weight(r, c); };
    y.view.AddElements(2, elements);
    y.Expect(1, added);

    const std::vector<Int32Pair> pairs = {{2, 3}, {0, 1}, {2, 3}, {-1, 0}, {0, -1}, {-1, -1}};
    const CuArray<Int32Pair> array(pairs);
    std::vector<Real> values = {1, 2, 4, 9, 9, 9};
    const CuArray<Real> on_device(values);
    for (const Real* source : {std::as_const(values).data(), on_device.Data()}) {
      y.view.AddElements(2, array, source);
      y.Expect(1, added);
    }
    y.view.Lookup(array, values.data());
    EXPECT_EQ(values, (std::vector<Real>{y.first[11], y.first[1], y.first[11], 0, 0, 0}));
    y.view.Lookup(std::vector<Int32Pair>{{1, 0}}, values.data());
    EXPECT_EQ(values[0], y.first[4]);
    EXPECT_TRUE(
        FailsWith([&] { y.view.Lookup(pairs, values.data()); }, {"Lookup", "(-1, 0)", "3 x 4"}));
    EXPECT_TRUE(FailsWith(
        [&] {
          y.view.AddElements(1, {{0, 0, 1}, {0, -1, 1}});
        },
        {"AddElements", "(0, -1)"}));
    EXPECT_EQ(y.Values(), y.first);

    CuMatrix<Real> probs(3, 4), diff(3, 4);
    probs.Set(0.25);
    Real objective = 0, total = 0;
    diff.CompObjfAndDeriv(elements, probs, &objective, &total);
    ExpectNear(objective, 0, 7 * std::log(0.25L));
    EXPECT_EQ(total, 7);
    ExpectNear(ValuesOf(diff), 4, 0, [&](int32 r, int32 c) { return 4 * weight(r, c); });
  });
}

TEST_P(Indexing, AnIndexOutOfRangeIsAnErrorByTheNextWait) {
  CuMatrix<float> x(3, 3), y(3, 3);
  CuVector<float> line(3);
  x.Set(1);
  for (const int32 bad : {3, -2, INT32_MAX, INT32_MIN}) {
    const CuArray<int32> at(std::vector<int32>{0, bad, -1});
    const CuArray<Int32Pair> pairs(
        std::vector<Int32Pair>{{0, 1}, {2, bad == 3 ? 4 : bad}, {-1, -1}});
    const std::pair<std::string, std::function<void()>> calls[] = {
        {"CopyRows: the list has row", [&] { y.CopyRows(x, at); }},
        {"AddRows", [&] { y.AddRows(1, x, at); }},
        {"MulRows", [&] { y.MulRows(x, at); }},
        {"AddToRows", [&] { x.AddToRows(1, at, &y); }},
        {"CopyCols: the list has column", [&] { y.CopyCols(x, at); }},
        {"AddCols", [&] { y.AddCols(x, at); }},
        {"AddToElements", [&] { y.AddToElements(1, at); }},
        {"CopyElements", [&] { line.CopyElements(x, kTrans, at); }},
        {"column", [&] { y.DiffXent(at, &line); }},
        {"row", [&] { cu::Randomize(x, at, &y); }},
        {"SumColumnRanges", [&] { y.SumColumnRanges(x, pairs); }},
        {"AddRowRanges", [&] { y.AddRowRanges(x, pairs); }},
        {"AddElements", [&] { y.AddElements(1, pairs, x.Data()); }},
        {"Lookup", [&] { x.Lookup(pairs, line.Data()); }}};
    const std::function<void()> waits[] = {SynchronizeGpu, [&] { x.Sum(); }, [&] { ValuesOf(x); }};
    for (const auto& call : calls) {
      for (const auto& wait : waits) {
        EXPECT_TRUE(FailsWith([&] { call.second(), wait(); },
                              {call.first, "3 x 3", bad == 3 ? "" : std::to_string(bad)}));
        EXPECT_NO_THROW(SynchronizeGpu());
      }
    }
  }
  EXPECT_TRUE(OnGpu() || y.Sum() == 0);
  Matrix<float> host(1, 3);
  const int32 past_the_end = 3;
  EXPECT_TRUE(FailsWith([&] { host.CopyRows(Matrix<float>(x), &past_the_end); }, {"row 3"}));
}

TEST_P(Indexing, EveryPlaceOfALongListIsChecked) {
  constexpr int32 kLength = 5001;
  for (const int32 cols : {1, 4, 39}) {
    CuMatrix<float> x(3, cols), y(kLength, cols);
    for (const int32 place : {0, 255, 256, 1280, 4096, kLength - 1}) {
      std::vector<int32> indexes(kLength, 0);
      indexes[place] = 77;
      const CuArray<int32> at(indexes);
      EXPECT_TRUE(FailsWith([&] { y.CopyRows(x, at), SynchronizeGpu(); }, {"row 77"}));
      EXPECT_TRUE(FailsWith([&] { y.AddToElements(1, at), SynchronizeGpu(); }, {"column 77"}));
    }
  }
}

TEST_F(GpuTest, ABadIndexReachesItsOwnThreadOrWhoeverJoinsIt) {
  CuMatrix<float> x(3, 3), y(1, 3);
  const CuArray<int32> at(std::vector<int32>{3});
  SetVerboseLevel(1);  // The profile waits too, and cannot throw.
  y.CopyRows(x, at);
  SetVerboseLevel(0);
  std::thread([] { EXPECT_NO_THROW(SynchronizeGpu()); }).join();
  EXPECT_TRUE(FailsWith(SynchronizeGpu, {"row 3"}));
  std::thread([&] { y.CopyRows(x, at); }).join();
  EXPECT_TRUE(FailsWith(SynchronizeGpu, {"row 3"}));
}

TEST_P(Indexing, HostMatricesTakePointers) {
  const std::vector<float> values = {1, 2, 3, 4};
  const std::vector<int32> indexes = {1, -1};
  Matrix<float> y(2, 2);
  y.CopyRows(AsMatrix(values, 2), indexes.data());
  y.AddCols(AsMatrix(values, 2), indexes.data());
  const std::vector<const float*> rows = {nullptr, values.data()};
  y.AddRows(10, rows.data());
  EXPECT_EQ(ValuesOf(y), (std::vector<float>{5, 4, 14, 20}));
  EXPECT_TRUE(FailsWith([&] { y.CopyCols(AsMatrix(values, 2), nullptr); }, {"CopyCols", "null"}));
}

TEST_P(Indexing, ArraysCountAndCompare) {
  const auto check = []<class T>(T first) {
    CuArray<T> array(70001);
    CuSubArray<T> tail(array, 1, 70000);
    array.Set(4);
    tail.Sequence(first);
    tail.Add(2);
    std::vector<T> values, expected(70001, 4);
    std::iota(expected.begin() + 1, expected.end(), first + 2);
    array.CopyToVec(&values);
    EXPECT_TRUE(values == expected);
    EXPECT_EQ(array.Min(), first + 2);
    EXPECT_EQ(array.Max(), first + 70001);
    EXPECT_TRUE(FailsWith([] { CuArray<T>().Max(); }, {"empty"}));
  };
  check(int32{-9});
  check(-9.5);

  std::stringstream stream;
  CuArray<int32> array(std::vector<int32>{1, -2}), read;
  array.Write(stream, true);
  EXPECT_EQ(stream.str(), std::string("\4\2\0\0\0\1\0\0\0\xfe\xff\xff\xff", 13));
  read.Read(stream, true);
  EXPECT_EQ((std::ostringstream() << read).str(), "[ 1 -2 ]\n");
}

}  // namespace
}  // namespace kaldi::test
