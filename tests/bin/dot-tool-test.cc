// vector-dot, alone and under mpirun.
#include "cudamatrix/dot/exact-dot.h"
#include "tests/bin/mpi-tools.h"
#include "tests/support/exact-dots.h"
#include "tests/support/sanitized.h"
#include "util/array-files.h"

namespace kaldi::test {
namespace {

template <class Real>
void SaveVector(const std::vector<Real>& values, const std::string& path) {
  StoredArray array{Matrix<Real>(AsMatrix(values, static_cast<int32>(values.size()))),
                    {std::ssize(values)},
                    true,
                    {},
                    {}};
  WriteArray(array, path);
}

/// What the tool's --random draws.
template <class Real>
double DotOfNormals(int32 length, uint64 seed) {
  Vector<Real> a(length), b(length);
  CuRand<Real> rand(seed, RandEngine::kPhilox);
  rand.RandGaussian(&a);
  rand.RandGaussian(&b);
  return ExactDot(a, b);
}

TEST_F(Tools, VectorDotReadsEveryFormat) {
  WriteFile(folder / "a.csv", "weight\n3\n100\n7\n");
  WriteFile(folder / "b.txt", "[ 0.1 1e300 -1e-300 ]");
  WriteFile(folder / "ones", "1,1,1");
  WriteFile(folder / "a.idx", std::string("\0\0\x08\1\0\0\0\3\3\x64\7", 11));
  Printed(
      "copy-vector a.csv a.vec && copy-vector --double a.csv a.dvec && copy-matrix a.csv a.mat && "
      "copy-vector a.csv a.npy.gz && copy-matrix --npy-order=F a.csv a.npy && "
      "copy-vector --npy-type='>i2' a.csv big.npy && copy-vector --npy-type=float16 a.csv "
      "half.npy");
  for (const std::string name : {"a.csv", "a.vec", "a.dvec", "a.mat", "a.npy", "a.npy.gz",
                                 "big.npy", "half.npy", "a.idx", "'cat a.npy |'"}) {
    EXPECT_EQ(Printed("vector-dot " + name + " ones"), "110\n") << name;
    EXPECT_EQ(Printed("vector-dot half.npy " + name), "10058\n") << name;
  }
  EXPECT_EQ(Printed("vector-dot 'a.npy[0:1]' 'a.vec[1:2]'"), "1000\n");
  EXPECT_EQ(Printed("echo 1 0 0 | vector-dot - b.txt"), "0.1\n");
  EXPECT_EQ(Printed("echo 1e100,1,-1e100 | vector-dot - ones"), "1\n");
  EXPECT_EQ(Printed("echo 1e100,1,-1e100 | vector-dot --use-gpu=no --exact=false --check - ones"),
            "0\n");
  EXPECT_TRUE(Mentions(err, {"gives 1, which is not the same"}));
  EXPECT_TRUE(
      Mentions(Printed("vector-dot --json b.txt b.txt"),
               {R"({"dot": null, "text": "inf", "precision": "double", "length": 3, "ranks": 1)"}));

  SaveVector<float>({0.1F}, folder / "tenth.npy");
  EXPECT_EQ(std::stod(Printed("vector-dot tenth.npy tenth.npy")), 0.1F * 0.1F);
  EXPECT_EQ(std::stod(Printed("vector-dot --double tenth.npy tenth.npy")), double{0.1F} * 0.1F);
  SaveVector<float>({}, folder / "none.npy");
  EXPECT_EQ(Printed("vector-dot none.npy none.npy"), "0\n");
}

TEST_F(Tools, VectorDotSaysWhatIsWrong) {
  SaveVector<double>({1, 2, 3}, folder / "a.npy");
  Printed(
      "head -c -1 a.npy >cut.npy && cat a.npy a.npy >twice.npy && rand-matrix --rows=3 --cols=2 "
      "m.npy");
  ExpectFailure("echo 1,2 | vector-dot a.npy -",
                {"lengths differ", "'a.npy' has 3 values", "has 2"});
  ExpectFailure("vector-dot a.npy cut.npy", {"'cut.npy'", "claims 3 values, and holds 2"});
  ExpectFailure("vector-dot twice.npy a.npy", {"more data follows"});
  ExpectFailure("vector-dot m.npy a.npy", {"'m.npy'", "one row or one column", "3 x 2"});
  ExpectFailure("vector-dot a.npy absent.npy", {"'absent.npy'"});
  ExpectFailure("vector-dot --random=1.5", {"whole number"});
  ExpectFailure("vector-dot --random=5 a.npy", {"expected 0 arguments"}, 1);
}

TEST_F(Tools, VectorDotTakesVectorsLargerThanItsMemory) {
  // Two files of 1 GiB, which are all holes but for their last values.
  for (const auto& [name, last] : {std::pair("a", 3.0F), {"b", 5.0F}}) {
    Output output(folder / name, true);
    WriteToken(output.Stream(), true, "FV");
    WriteBasicType(output.Stream(), true, int32{1} << 28);
    output.Close();
    std::filesystem::resize_file(folder / name,
                                 std::filesystem::file_size(folder / name) + (1 << 30) - 4);
    std::ofstream(folder / name, std::ios::app).write(reinterpret_cast<const char*>(&last), 4);
  }
  const std::string limit = kIsSanitized ? "" : "ulimit -d 400000 && ";
  EXPECT_EQ(Printed(limit + "vector-dot --use-gpu=no a b"), "15\n");
  EXPECT_EQ(std::stod(Printed("vector-dot --random=1.2e6 --seed=4")),
            DotOfNormals<float>(1200000, 4));
}

class DotOnRanks : public MpiTools {
 protected:
  void ExpectSameOnAnyRanks(const std::string& use_gpu) {
    std::mt19937_64 random(1);
    const DotCase<double> given = DrawCancellingCase<double>(30000, -200, 600, &random);
    SaveVector(given.a, folder / "a.npy");
    SaveVector(given.b, folder / "b.vec");
    const double expected = ReferenceDots<double>({given}).at(0).as_double;
    const std::string tool = "vector-dot --use-gpu=" + use_gpu;
    for (const int ranks : {1, 2, 3, 7}) {
      SCOPED_TRACE(ranks);
      EXPECT_EQ(std::stod(Printed(Mpirun(ranks) + tool + " --check --verbose=1 a.npy b.vec")),
                expected);
      EXPECT_EQ(std::count(out.begin(), out.end(), '\n'), 1);
      EXPECT_TRUE(Mentions(
          err, {"Rank " + std::to_string(ranks - 1) + (use_gpu == "no" ? ": the CPU" : ": GPU"),
                "GB/s", "GFLOP/s", "is the same"}));
      const int32 length = ranks == 7 ? 5 : 1100003;
      EXPECT_EQ(std::stod(Printed(Mpirun(ranks) + tool +
                                  " --double --seed=0 --random=" + std::to_string(length))),
                DotOfNormals<double>(length, 0));
    }
  }
};

TEST_F(DotOnRanks, GiveTheSameDotOnAnyRanks) { ExpectSameOnAnyRanks("no"); }

TEST_F(DotOnRanks, ShareAFreshSeed) {
  Printed(Mpirun(3) + "vector-dot --use-gpu=no --json --double --random=1000");
  const uint64 seed = std::stoull(out.substr(out.find("\"seed\": ") + 8));
  EXPECT_EQ(std::stod(out.substr(out.find(':') + 1)), DotOfNormals<double>(1000, seed));
}

TEST_F(Tools, RanksThatCannotMeetDoNotRunAlone) {
  const std::string tool =
      " OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self OMPI_MCA_pml=ob1 vector-dot "
      "--use-gpu=no --json --random=9";
  ExpectFailure("PMI_SIZE=3 PMI_RANK=1" + tool,
                {"MPI", HasMpi() ? "MPICH's mpiexec started 3 ranks" : "no MPI"});
  ExpectFailure("SLURM_STEP_NUM_TASKS=3 SLURM_NTASKS=3 SLURM_PROCID=0" + tool, {"MPI", "srun"});
  for (const std::string alone :
       {"SLURM_NTASKS=3 SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=1 SLURM_NTASKS=3", "PMI_SIZE=1",
        "PMI_SIZE=3 CUMATRIX_ALONE=1"})
    EXPECT_TRUE(Mentions(Printed(alone + tool), {"\"ranks\": 1"}));
}

TEST_F(DotOnRanks, ShareAGpu) {
  SelectGpuOrSkip();
  SelectCpu();
  if (!IsSkipped() && !HasFailure()) ExpectSameOnAnyRanks("yes");
}

TEST_F(DotOnRanks, EndEveryRankWithOneMessage) {
  SaveVector<double>({1, 2, 3}, folder / "a.npy");
  SaveVector<double>({1, 2}, folder / "short.npy");
  // Only the last rank's stripe has a value that cannot be read.
  Printed(
      "echo 1,2,3 | copy-vector --npy-type=int64 - whole.npy && head -c -1 whole.npy >odd.npy && "
      "printf '\\177' >>odd.npy && mkdir empty other && cp short.npy other/a.npy");
  const std::string tool = "vector-dot --use-gpu=no ", mpirun = Mpirun(3) + tool;
  ExpectFailure(mpirun + "a.npy short.npy", {"lengths differ"});
  ExpectFailure(mpirun + "a.npy odd.npy",
                {"on rank 2 of 3", "'odd.npy', after its first 2 values", "would round"});
  ExpectFailure(mpirun + "a.npy - <short.npy", {"lengths differ"});
  ExpectFailure(mpirun + "--exact=perhaps a.npy a.npy", {"perhaps"});
  ExpectFailure(mpirun + "a.npy", {"expected 2 arguments"}, 1);
  const auto last_in = [&](const std::string& place) {
    return Mpirun(2) + tool + "a.npy a.npy : -n 1 -wdir " + place + ' ' + tool + "a.npy a.npy";
  };
  ExpectFailure(last_in("empty"), {"on rank 2 of 3", "'a.npy'", "No such file"});
  ExpectFailure(last_in("other"), {"on rank 2 of 3", "2 doubles", "3 doubles"});
}

}  // namespace
}  // namespace kaldi::test
