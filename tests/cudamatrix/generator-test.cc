// Seeding, threads, copies and saved generators.
#include <sys/wait.h>
#include <unistd.h>
#include <cstdlib>
#include <set>
#include <thread>

#include "tests/support/reference-rand.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Generators);

std::vector<float> Next(CuRand<float>& rand, int32 length = 9) {
  CuVector<float> vector(length);
  rand.RandUniform(&vector);
  return ValuesOf(vector);
}

std::string Saved(const CuRand<float>& rand, bool binary) {
  std::ostringstream stream;
  rand.Write(stream, binary);
  return stream.str();
}

void Restore(const std::string& saved, bool binary, CuRand<float>* rand) {
  std::istringstream stream(saved);
  rand->Read(stream, binary);
}

// Host and Cu targets alternate, so on a GPU the host borrows the states.
TEST_P(Generators, MembersAndTemporariesShareTheThreadsStream) {
  for (const RandEngine engine : {RandEngine::kPhilox, RandEngine::kTausworthe}) {
    CuRand<double>().Seed({7, engine});
    ReferenceRand reference({7, engine});
    CuRand<float> own(7, engine);
    Matrix<float> host(3, 5);
    CuMatrix<float> matrix(4, 6), normals(4, 6);
    CuVector<double> vector(50);
    Vector<float> long_host(200);

    host.SetRandUniform();
    EXPECT_EQ(ValuesOf(host), reference.Uniform<float>(15));
    matrix.SetRandUniform();
    EXPECT_EQ(ValuesOf(matrix), reference.Uniform<float>(24));
    long_host.SetRandUniform();
    EXPECT_EQ(ValuesOf(long_host), reference.Uniform<float>(200));
    CuRand<double>().RandUniform(&vector);
    const std::vector<double> probs = reference.Uniform<double>(50);
    EXPECT_EQ(ValuesOf(vector), probs);
    vector.BinarizeProbs();
    EXPECT_EQ(ValuesOf(vector), reference.Bernoulli(probs));
    normals.BinarizeProbs(matrix);
    EXPECT_EQ(ValuesOf(normals), reference.Bernoulli(ValuesOf(matrix)));

    CuRand<float>().Seed(7);
    matrix.SetRandn();
    own.RandGaussian(&normals);
    EXPECT_EQ(ValuesOf(matrix), ValuesOf(normals));
  }
}

TEST_P(Generators, SrandAndSeedGpuRepeatARun) {
  const auto run = [](unsigned seed, bool through_device) {
    CuRand<float> rand;
    std::srand(seed);
    through_device ? CuDevice::Instantiate().SeedGpu() : rand.SeedGpu();
    return Next(rand);
  };
  for (const bool through_device : {true, false}) {
    std::vector<float> at_first_use;
    std::thread([&] { at_first_use = run(5, through_device); }).join();
    EXPECT_EQ(run(5, !through_device), at_first_use);
    EXPECT_NE(run(6, through_device), at_first_use);
  }
}

TEST(GeneratorDeathTest, TheMainThreadsGeneratorOutlivesMain) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  const auto draw_at_exit = [] {
    SelectCpu();
    CuRand<float> rand;
    rand.Seed(1, RandEngine::kTausworthe);
    Next(rand);
    std::atexit([] {
      CuRand<float> late, twin(1);
      Next(twin);
      std::_Exit(Next(late) == Next(twin) ? 7 : 1);
    });
    std::exit(0);
  };
  EXPECT_EXIT(draw_at_exit(), testing::ExitedWithCode(7), "");
}

double DrawFromFill() {
  Vector<double> value(1);
  value.SetRandn();
  return value(0);
}

/// Of what three children draw, and then their parent.
size_t CountDistinctOverForks(const std::function<double()>& draw, bool with_parent = true) {
  std::set<double> values;
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  for (int i = 0; i < 3; ++i) {
    double value = 0;
    const pid_t child = fork();
    if (child == 0) _exit(write(ends[1], &(value = draw()), sizeof value) > 0 ? 0 : 1);
    EXPECT_EQ(read(ends[0], &value, sizeof value), sizeof value);
    waitpid(child, nullptr, 0);
    values.insert(value);
  }
  for (const int end : ends) close(end);
  if (with_parent) values.insert(draw());
  return values.size();
}

TEST(ForksDeathTest, FillsDifferUnlessTheGeneratorWasSeeded) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, where nothing has drawn.
  const auto exit_with_counts = [] {
    const size_t unused = CountDistinctOverForks(DrawFromFill),
                 used = CountDistinctOverForks(DrawFromFill);
    CuRand<float>().Seed(1);
    std::exit(static_cast<int>(25 * unused + 5 * used + CountDistinctOverForks(DrawFromFill)));
  };
  EXPECT_EXIT(exit_with_counts(), testing::ExitedWithCode(25 * 4 + 5 * 4 + 1), "");
}

TEST(ForksDeathTest, SingleNumbersDifferUnlessSrandWasCalled) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, where no test has called srand.
  const auto exit_with_counts = [] {
    const auto draw = [] { return RandGauss(); };
    const auto seed_and_fill = [] { return std::srand(7), DrawFromFill(); };
    const size_t filled = CountDistinctOverForks(seed_and_fill, /*with_parent=*/false);
    std::rand();
    const size_t unseeded = CountDistinctOverForks(draw);
    std::srand(7);
    std::exit(static_cast<int>(100 * filled + 10 * unseeded + CountDistinctOverForks(draw)));
  };
  EXPECT_EXIT(exit_with_counts(), testing::ExitedWithCode(141), "");
}

TEST_P(Generators, AMovedFromGeneratorCanBeSeededAgain) {
  CuRand<float> rand(1), twin(2);
  const CuRand<float> moved = std::move(rand);
  CuRand<float>().Seed(3);
  rand.Seed(2);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(Next(rand), Next(twin));
  EXPECT_EQ(CuRand<float>().Options().seed, 3);
}

TEST_P(Generators, ThreadsGetDistinctStreams) {
  constexpr int kThreads = 8, kRounds = 1000;
  std::vector<std::vector<float>> drawn(static_cast<size_t>(kThreads) * kRounds);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([&drawn, t] {
      CuMatrix<float> matrix;
      for (int round = 0; round < kRounds; ++round) {
        matrix.Resize(0, 0);
        matrix.Resize(33, 17);
        matrix.SetRandn();
        drawn[t * kRounds + round] = ValuesOf(matrix.Row(32));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::set(drawn.begin(), drawn.end()).size(), drawn.size());
}

TEST_P(Generators, StateIsLazyAndCapped) {
  CuRand<float> rand(1), philox(1, RandEngine::kPhilox);
  EXPECT_EQ(rand.StateBytes(), 0);
  for (const int32 length : {10, 300000, 400000, 3000000}) {
    Next(rand, length);
    Next(philox, length);
    EXPECT_LE(rand.StateBytes(), size_t{8} << 20);
  }
  EXPECT_EQ(rand.StateBytes(), size_t{8} << 20);
  EXPECT_EQ(philox.StateBytes(), 0);
}

TEST_P(Generators, CopiesAndSavesContinueTheStream) {
  for (const RandEngine engine : kEngines) {
    for (const bool binary : {true, false}) {
      CuRand<float> rand(RandOptions{~uint64{0}, engine, 64}), restored(1);
      Next(rand, 21);
      Next(restored, 500);
      CuRand<float> copy = rand;
      Restore(Saved(rand, binary), binary, &restored);
      const std::vector<float> expected = Next(rand, 200);
      EXPECT_EQ(Next(copy, 200), expected);
      EXPECT_EQ(Next(restored, 200), expected);
    }
  }
}

TEST_P(Generators, RestoringRewindsAGeneratorThatHasGrown) {
  CuRand<float> rand(3);
  Next(rand, 5);
  const std::string saved = Saved(rand, true);
  const std::vector<float> expected = Next(rand, 1000);
  Restore(saved, true, &rand);
  EXPECT_EQ(Next(rand, 1000), expected);
}

// Each fixture was saved on a CPU, by another process, after one fill of 6 floats.
TEST_P(Generators, FormatVersion1StaysReadableAndIsWhatWeWrite) {
  for (const RandEngine engine : kEngines) {
    for (const bool binary : {true, false}) {
      const std::string saved = ReadFile(FixturePath(
          "rand-v1-" + (RandEngineName(engine) + std::string(binary ? ".bin" : ".txt"))));
      CuRand<float> rand(42, engine), restored(0);
      Next(rand, 6);
      EXPECT_EQ(Saved(rand, binary), saved);
      ReferenceRand reference({42, engine});
      reference.Uniform<float>(6);
      Restore(saved, binary, &restored);
      EXPECT_EQ(Next(restored, 20), reference.Uniform<float>(20));
    }
  }
}

TEST_P(Generators, ADamagedSaveChangesNothing) {
  CuRand<float> rand(1), twin(1), other(2);
  Next(other);
  const std::string binary = Saved(other, true), text = Saved(other, false);
  for (size_t length = 0; length + 1 < binary.size(); ++length) {
    EXPECT_THROW(Restore(binary.substr(0, length), true, &rand), KaldiFatalError) << length;
  }
  const auto refuses = [&](const std::string& from, const std::string& to,
                           const std::string& cause) {
    std::string edited = text;
    edited.replace(edited.find(from), from.size(), to);
    return FailsWith([&] { Restore(edited, false, &rand); }, {cause});
  };
  EXPECT_TRUE(refuses("<Version> 1", "<Version> 2", "version 2"));
  EXPECT_TRUE(refuses("tausworthe", "xorwow", "xorwow"));
  EXPECT_TRUE(refuses("<States> 12", "<States> 4000000000", "4000000000 states"));
  EXPECT_TRUE(refuses("<States> 12", "<States> 8 1", "state 0"));
  EXPECT_EQ(Next(rand), Next(twin));
}

TEST_P(Generators, BadArgumentsDoNotAdvanceTheStream) {
  CuRand<float> rand(1), twin(1);
  CuMatrix<float> a(2, 3), b(3, 2);
  EXPECT_TRUE(FailsWith([&] { rand.BinarizeProbs(a, &b); }, {"2 x 3", "3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { rand.AddGaussNoise(&a, NAN); }, {"stddev"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandUniform(&a, 2, 1); }, {"low (2)", "high (1)"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandUniform(&a, 1, std::nextafter(1.0F, 2.0F)); }, {"between"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandUniform(&a, -3e38F, 3e38F); }, {"finite"}));
  EXPECT_TRUE(FailsWith([&] { rand.SigmoidBinarize(a, b.Row(0), &a); }, {"length 2"}));
  EXPECT_TRUE(FailsWith([&] { rand.SigmoidBinarize(a, CuVector<float>(3), &a, &a); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { rand.SetFirstElement(4); }, {"Philox"}));
  EXPECT_TRUE(FailsWith([&] { rand.Seed({1, RandEngine::kTausworthe, 6}); }, {"multiple of 4"}));
  EXPECT_EQ(Next(rand), Next(twin));
}

TEST_F(GpuTest, AGeneratorSavedOnTheGpuContinuesOnTheCpu) {
  CuRand<float> rand(9), restored(0);
  Next(rand, 600001);
  const std::string saved = Saved(rand, true);
  const std::vector<float> expected = Next(rand, 600001);
  SelectCpu();
  Restore(saved, true, &restored);
  EXPECT_EQ(Next(restored, 600001), expected);
}

TEST_F(GpuTest, FillsMakeNoTemporary) {
  CuDevice& device = CuDevice::Instantiate();
  for (const RandEngine engine : kEngines) {
    CuRand<float> rand(1, engine);
    CuMatrix<float> probs(256, 256), states(256, 256);
    rand.RandUniform(&probs);
    device.ReleaseCachedMemory();
    rand.RandGaussian(&states);
    rand.BinarizeProbs(probs, &states);
    rand.AddGaussNoise(&states);
    EXPECT_LE(device.MemoryUsage().peak_in_use, device.MemoryUsage().in_use);
    const size_t in_use = device.MemoryUsage().in_use;
    EXPECT_EQ(CuVector<float>(1000).Sum(), 0);  // The peak does show a temporary.
    EXPECT_GT(device.MemoryUsage().peak_in_use, in_use);
  }
}

}  // namespace
}  // namespace kaldi::test
