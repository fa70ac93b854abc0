// The solvers' tools under mpirun.
#include "tests/bin/mpi-tools.h"

namespace kaldi::test {
namespace {

class ToolsOnRanks : public MpiTools {
 protected:
  void SetUp() override {
    MpiTools::SetUp();
    Printed(
        "rand-matrix --seed=1 --rows=36 --cols=6 x.npy && rand-matrix --seed=2 --rows=180 --cols=6 "
        "y.npy && yes 0,0,1,1,0 1,1,0,0,0 1,1,0,1,1 | head -50 | xargs -n1 >bits.csv");
    // It leaves a file that names its rank.
    WriteFile(
        folder / "model.sh",
        "while read -r a b; do echo \"$a\" | tr -d -- -; done; touch ran-$OMPI_COMM_WORLD_RANK");
  }

  /// What the tools print and write, if each is started as launch(its name and its arguments).
  std::string AllOutputs(const std::function<std::string(std::string, std::string)>& launch) {
    return Printed(
        "mkdir new && cd new && " +
        launch("assign-multiframe", "--json --certificate=proof.npy ../x.npy ../y.npy") + " && " +
        launch("pso-minimize",
               "--seed=1 --function=ackley --dim=3 --swarms=4 --iterations=40 --history=h.csv "
               "--checkpoint=search") +
        " && " +
        launch("rbm-train", "--seed=1 --hidden=4 --epochs=30 --curve=c.svg ../bits.csv m.rbm") +
        " && " +
        launch("rbm-loglike",
               "--seed=1 --method=ais --runs=30 --temperatures=99 m.rbm ../bits.csv") +
        " && ls -A && cksum * && cd .. && rm -r new");
  }

  std::string OutputsAfter(const std::string& launcher) {
    return AllOutputs([&](const std::string& tool, const std::string& rest) {
      return launcher + tool + " --use-gpu=no " + rest;
    });
  }

  const std::string search = "pso-minimize --use-gpu=no --seed=1 --dim=2 --lower=-5 --upper=5 ";
  const std::string train = "rbm-train --use-gpu=no --seed=1 --hidden=4 ";
};

TEST_F(ToolsOnRanks, WriteWhatOneProcessDoes) {
  const std::string alone = OutputsAfter("");
  for (const int ranks : {2, 7}) EXPECT_EQ(OutputsAfter(Mpirun(ranks)), alone) << ranks;
}

TEST_F(ToolsOnRanks, ReadTheirPartOfAnyFormat) {
  const std::string tool = "assign-multiframe --use-gpu=no --json x.npy ";
  const std::string alone = Printed(tool + "'cat y.npy |'");
  Printed(
      "copy-matrix y.npy y.mat && copy-matrix --npy-order=F y.npy columns.npy && copy-matrix "
      "--npy-type='>f4' y.npy swapped.npy && (cat y.mat; echo) >spaced.mat");
  for (const char* name : {"y.mat", "columns.npy", "swapped.npy", "spaced.mat"})
    EXPECT_EQ(Printed(Mpirun(3) + tool + name), alone) << name;
}

TEST_F(ToolsOnRanks, HoldOnlyTheirOwnFrames) {
  // Triplets of 512 MiB, which are all holes.
  constexpr int32 kSlices = 64, kSide = 128, kRanks = 4;
  Output output(folder / "holes", true);
  WriteToken(output.Stream(), true, "FM");
  for (const int32 side : {kSlices * kSide * kSide, kSide})
    WriteBasicType(output.Stream(), true, side);
  output.Close();
  constexpr int64 kBytes = int64{4} * kSlices * kSide * kSide * kSide;
  std::filesystem::resize_file(folder / "holes",
                               std::filesystem::file_size(folder / "holes") + kBytes);
  Printed("rand-matrix --rows=8320 --cols=128 pairs.npy && " + Mpirun(kRanks) +
          "assign-multiframe --use-gpu=no --verbose=1 --max-passes=2 pairs.npy holes");
  int32 reports = 0;
  for (size_t place = 0; (place = err.find("at most ", place)) != std::string::npos; ++reports)
    EXPECT_LT(1024 * std::stod(err.substr(place += 8)), 1.5 * kBytes / kRanks);
  EXPECT_EQ(reports, kRanks);
}

TEST_F(ToolsOnRanks, MixCpusAndAGpu) {
  SelectGpuOrSkip();
  SelectCpu();
  if (IsSkipped() || HasFailure()) return;
  const std::string mixed = AllOutputs([&](const std::string& tool, const std::string& rest) {
    return Mpirun(2) + tool + " --use-gpu=yes " + rest + " : -n 1 " + tool + " --use-gpu=no " +
           rest;
  });
  EXPECT_TRUE(Mentions(err, {"Using GPU"}));
  EXPECT_EQ(mixed, OutputsAfter(""));
}

TEST_F(ToolsOnRanks, RunUnderMpichWithAModuleBuiltForIt) {
  if (Run("command -v mpicxx.mpich") != 0) GTEST_SKIP() << "MPICH is not installed";
  const std::string root = ParseOptions::Escape(FixturePath("../.."));
  Printed("mpicxx.mpich -shared -fPIC -I" + root + ' ' + root + "/bin/mpi/module.cc -o mpich.so");
  const std::string launcher = "CUMATRIX_MPI_MODULE=" + ParseOptions::Escape(folder / "mpich.so") +
                               " UCX_TLS=sm,self mpiexec.mpich -hosts localhost -n 3 ";
  EXPECT_EQ(OutputsAfter(launcher), OutputsAfter(""));
  ExpectFailure(launcher + train + "absent.csv old", {"'absent.csv'"});
}

TEST_F(ToolsOnRanks, RunACommandOnEachRank) {
  const std::string rest = "--command='sh model.sh' --evaluations=100";
  const std::string alone = Printed(search + rest);
  EXPECT_EQ(Printed(Mpirun(3) + search + rest), alone);
  EXPECT_EQ(Printed("ls ran-?"), "ran-0\nran-1\nran-2\n");
  // A tool that the command starts is no rank.
  EXPECT_TRUE(Mentions(
      Printed(Mpirun(2) + search +
              "--evaluations=2 --command='while read -r a; do echo 2 3 | vector-dot --use-gpu=no - "
              "\"echo 1 1 |\"; done'"),
      {"best value: 5\n"}));
}

TEST_F(ToolsOnRanks, ShareStandardInputAndAFreshSeed) {
  const std::string rest = "rbm-train --use-gpu=no --hidden=4 --epochs=30 --require-gain=false ";
  Printed(Mpirun(3) + rest + "--json - a.rbm <bits.csv");
  const std::string seed = std::to_string(std::stoull(out.substr(out.find("\"seed\": ") + 8)));
  Printed(rest + "--seed=" + seed + " bits.csv b.rbm && cmp a.rbm b.rbm");
  ExpectFailure("mkfifo pipe; " + Mpirun(2) + train + "pipe old; s=$?; rm pipe; exit $s",
                {"'pipe'", "can be read only once"});
}

TEST_F(ToolsOnRanks, EndWithOneMessageIfOneRankFails) {
  Printed("mkdir other && head -99 bits.csv >other/bits.csv && cp x.npy other");
  const auto last_elsewhere = [&](const std::string& command) {
    return Mpirun(2) + command + " : -n 1 -wdir other " + command;
  };
  ExpectFailure(last_elsewhere("assign-multiframe --use-gpu=no --certificate=old x.npy y.npy"),
                {"on rank 2 of 3", "'y.npy'", "No such file"});
  ExpectFailure(last_elsewhere(train + "--epochs=5 bits.csv old"), {"on rank 2 of 3", "rank 0"});
  // The other programs would never answer.
  ExpectFailure(Mpirun(3) + search +
                    "--command-mode=keep --command='[ $OMPI_COMM_WORLD_RANK = 1 ] && exit 7; exec "
                    "sleep 999'",
                {"on rank 1 of 3", "7"});
  ExpectFailure(
      Mpirun(2) + search + "--time-limit=0.2 --command-mode=keep --command='exec sleep 999'",
      {"no finite value found before the command was stopped"});
}

TEST_F(ToolsOnRanks, GoOnAfterARankIsKilled) {
  const std::string rest = "--epochs=3000 --checkpoint=saved bits.csv ";
  const std::string slowly = train + "--checkpoint-seconds=0 " + rest + "a.rbm";
  WriteFile(folder / "doomed.sh",
            "(until [ -e saved ]; do sleep 0.01; done; kill -9 $$) >/dev/null 2>&1 & exec \"$@\"");
  EXPECT_NE(Run(Mpirun(1) + slowly + " : -n 1 sh doomed.sh " + slowly), 0);
  EXPECT_EQ(Printed("ls -A | grep -c -e saved -e rbm"), "1\n");
  Printed(Mpirun(3) + train + rest + "a.rbm");
  EXPECT_TRUE(Mentions(err, {"Resuming from 'saved'"}));
  Printed("rm saved && " + train + rest + "b.rbm && cmp a.rbm b.rbm");
}

}  // namespace
}  // namespace kaldi::test
