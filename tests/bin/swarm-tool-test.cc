// pso-minimize's swarm, as a user would run it.
#include "tests/bin/swarm-tool.h"
#include "tests/support/swarms.h"

namespace kaldi::test {
namespace {

TEST_F(SwarmTool, SolvesTheSphere) {
  Printed(
      "pso-minimize --function=sphere --particles=400 --dim=50 --iterations=2000 --lower=-100 "
      "--upper=100 --seed=0 --json");
  const double best = Numbers("best_value").at(0);
  EXPECT_LT(best, 1e-6);
  ASSERT_EQ(Numbers("best_position").size(), 50);
  EXPECT_NEAR(TextbookValue(SwarmFunction::kSphere, Numbers("best_position")), best, 1e-5 * best);
  EXPECT_TRUE(Mentions(out, {"\"iterations\": 2000, \"evaluations\": 800400, \"seconds\": ",
                             "\"device\": \"", "\"stopped_by\": \"iterations\""}));
}

TEST_F(SwarmTool, PassesEveryOptionOn) {
  WriteFile(folder / "start.csv", "\xEF\xBB\xBFx,y\r\n0.5,1\r\n-1,2\r\n");
  WriteFile(folder / "turn.txt", "[ 0 2\n 1 0 ]");
  Printed(
      "pso-minimize --function=ackley --double --lower=-2,0 --upper=3 --shift=1,0.25 "
      "--rotation=turn.txt --start=start.csv --particles=7 --swarms=2 --topology=random "
      "--informants=2 --wall=restart --constriction=0.6 --cognitive=1.5 --social=2.5 "
      "--velocity-cap=0.1 --seed=9 --evaluations=300 --json --use-gpu=no");
  Swarm<double> swarm({VectorWith<double>({-2, 0}), VectorWith<double>({3, 3})},
                      {7, 2, SwarmTopology::kRandom, 2, SwarmWall::kRestart, 0.6, 1.5, 2.5, 0.1, 9},
                      {20});
  swarm.StartFrom(AsMatrix<double>({0.5, 1, -1, 2}, 2));
  const auto want =
      swarm.Minimize(BuiltInObjective(SwarmFunction::kAckley, VectorWith<double>({1, 0.25}),
                                      Matrix<double>(AsMatrix<double>({0, 2, 1, 0}, 2))));
  EXPECT_EQ(Numbers("best_position"), ValuesOf(want.best_position));
  EXPECT_EQ(Numbers("swarm_values"), (std::vector{swarm.BestValue(0), swarm.BestValue(1)}));

  const std::string small = kSmall;
  EXPECT_TRUE(Mentions(Printed(small + "--target=1"), {"best value: 0.", "stopped by: target"}));
  EXPECT_TRUE(Mentions(Printed(small + "--stall-iterations=3 --stall-tolerance=1e9"),
                       {"iterations: 3\n", "stall"}));
  EXPECT_TRUE(Mentions(Printed(small + "--time-limit=0.01"), {"stopped by: time-limit"}));
  // Rotation keeps lengths, so the value gives the distance from the shift, where other runs end.
  Printed(small + "--double --json --shift=random --rotation=random");
  const std::vector<double> shift = Numbers("best_position");
  Printed(small +
          "--double --json --shift=random --rotation=random --start=0,0,0 --particles=1 "
          "--iterations=0");
  EXPECT_NEAR(Numbers("best_value").at(0), TextbookValue(SwarmFunction::kSphere, shift), 1e-6);
  EXPECT_GT(Numbers("best_value").at(0), 1);
  // The nearest float prints as 0.12345679, which is outside.
  EXPECT_TRUE(
      Mentions(Printed(small + "--double=false --lower=0.123456791"), {"position: 0.1234568 "}));
}

TEST_F(SwarmTool, WritesItsHistory) {
  Printed(kSmall +
          std::string("--iterations=2500 --particles=2 --history=h.csv --curve=c.svg --json"));
  const std::vector<double> rows = Values<double>("h.csv");
  ASSERT_EQ(rows.size(), 3 * 2501);
  EXPECT_TRUE(ReadFile(folder / "h.csv").starts_with("iteration,evaluations,best_value\n0,2,"));
  EXPECT_EQ(std::vector(rows.end() - 3, rows.end()),
            (std::vector<double>{2500, 5002, Numbers("best_value").at(0)}));
  for (size_t i = 5; i < rows.size(); i += 3) ASSERT_LE(rows[i], rows[i - 3]);
  EXPECT_TRUE(Mentions(ReadFile(folder / "c.svg"), {"<polyline", "log10", ">2500<"}));
  Printed(kSmall + std::string("--iterations=2500 --particles=2 --history=h.svg"));
  EXPECT_EQ(ReadFile(folder / "h.svg"), ReadFile(folder / "c.svg"));
}

TEST_F(SwarmTool, ARandomRotationIsStillThatOfAnOldCheckpoint) {
  for (const std::string scope : {"false", "true"}) {
    std::filesystem::copy(FixturePath("swarm/rotated-checkpoint-v1"), folder / scope);
    Printed(
        "pso-minimize --use-gpu=no --function=sphere --dim=40 --particles=2 --rotation=random "
        "--problem-seed=3 --iterations=4 --repeatable=" +
            scope + " --checkpoint=" += scope);
    EXPECT_TRUE(Mentions(err, {"after 2 iterations"}));
  }
}

TEST_F(SwarmTool, GoesOnFromACheckpoint) {
  // A run that goes on takes the checkpoint's seed and precision.
  const std::string run =
      "pso-minimize --use-gpu=no --function=sphere --dim=3 --particles=4 --swarms=2 --history=- ";
  const std::string whole = Printed(run + "--seed=0 --double=false --iterations=12");
  Printed(run + "--seed=0 --double=false --iterations=5 --checkpoint=saved");
  EXPECT_EQ(Printed(run + "--iterations=12 --checkpoint=saved"), whole);
  EXPECT_TRUE(Mentions(err, {"after 5 iterations"}));
  std::filesystem::copy(FixturePath("swarm/checkpoint-v1"), folder / "first");
  EXPECT_EQ(Printed(run + "--iterations=12 --checkpoint=first"), whole);
  EXPECT_TRUE(Mentions(err, {"after 5 iterations"}));

  ExpectFailure(run + "--checkpoint=saved --seed=1", {"--seed=0", "--resume=false"});
  ExpectFailure(run + "--checkpoint=saved --upper=5", {"other upper-bounds"});
  ExpectFailure(run + "--checkpoint=saved --double", {"'float', not double"});
  ExpectFailure(run + "--checkpoint=old", {"'old'", "<Swarm>"});
  Printed(run + "--checkpoint=saved --seed=1 --resume=false");
}

TEST_F(SwarmTool, DrivesAProgramHoweverItBuffers) {
  ASSERT_EQ(RunScript("echo >>starts; while read x y; do echo $x; done"), 0) << err;
  const std::vector<double> position = Numbers("best_position");
  EXPECT_EQ(position.at(0), 0.001);
  EXPECT_EQ(ReadFile(folder / "starts").size(), 1);
  // tac prints nothing until its input ends.
  for (const std::string mode : {"auto", "restart"}) {
    ASSERT_EQ(
        RunScript("tac | tac | awk '{ printf \" %s\\r\\n\\n\", $1 }'", "--command-mode=" + mode), 0)
        << err;
    EXPECT_EQ(Numbers("best_position"), position);
    EXPECT_EQ(err.find("silent") != std::string::npos, mode == "auto");
  }
  // More points than a pipe holds, in both directions.
  ASSERT_EQ(RunScript("cut -d' ' -f2", "--command-mode=restart --particles=20000 --iterations=1"),
            0)
      << err;
  EXPECT_EQ(Numbers("best_value").at(0), 5);
  ASSERT_EQ(
      RunScript("printf '%s\\n' NaN -inf 1e999 NA +2.5D-1; printf 7", "--command-mode=restart"), 0)
      << err;
  EXPECT_EQ(Numbers("best_value").at(0), 0.25);
}

TEST_F(SwarmTool, ReportsTheBestSoFarWhenAProgramFails) {
  const auto expect = [&](const std::string& ending, std::initializer_list<std::string> parts,
                          const std::string& more = "", int status = 255) {
    SCOPED_TRACE(ending);
    EXPECT_EQ(RunScript("for i in 9 8 7 6 5 4 3 2; do read x y; echo $i; done; " + ending, more),
              status);
    EXPECT_TRUE(Mentions(err + out, parts));
    EXPECT_TRUE(Mentions(out, {"\"best_value\": 2,", "\"iterations\": 0, \"evaluations\": 8,"}));
  };
  expect("echo 'out of licences' >&2; exit 3",
         {"out of licences", "status 3 after 2 of 6 answers", "\"error\""});
  expect("exit 0", {"status 0 after 2 of 6"});
  expect("kill -9 $$", {"after 2 of 6 answers"});
  expect("echo 'f = 1,5'; sleep 60", {"'f = 1,5' as answer 3 of 6"});
  expect("cat /dev/zero", {"over 4096 bytes"});
  expect("sleep 60", {"\"stopped_by\": \"time-limit\""}, "--time-limit=1.5 --command-mode=keep", 0);
  expect("exit 1", {}, "--checkpoint=saved --history=h.csv");
  EXPECT_EQ(Values<double>("h.csv"), (std::vector<double>{0, 6, 4}));
  EXPECT_EQ(RunScript("while read x y; do echo $x; done", "--checkpoint=saved --resume"), 0) << err;
  EXPECT_TRUE(Mentions(out, {"\"evaluations\": 126,"}));

  EXPECT_EQ(RunScript("seq 7"), 255);
  EXPECT_TRUE(Mentions(err, {"more than one number for each of 6 points"}));
  EXPECT_EQ(RunScript("while read x; do echo inf; done"), 255);
  EXPECT_TRUE(Mentions(err, {"no finite value found in 126 evaluations"}));
  EXPECT_EQ(out, "");
  ExpectFailure("pso-minimize --command=./missing --dim=1 --lower=0 --upper=1 --history=old",
                {"status 127"});
}

TEST_F(SwarmTool, AStaleCheckpointIsRefusedOrEvaluatedAgain) {
  const auto parabola = [](const std::string& formula) {
    return "while read x y; do awk \"BEGIN { print " + formula + " }\"; done";
  };
  const std::string options = "--lower=-9 --upper=9 --dim=2 --particles=3 --checkpoint=saved ";
  ASSERT_EQ(RunScript(parabola("($x - 3) ^ 2"), options + "--iterations=4"), 0) << err;
  const std::string saved = ReadFile(folder / "saved");
  ASSERT_EQ(RunScript(parabola("($x - 3) ^ 2 + 0"), options + "--iterations=4"), 0) << err;
  for (const std::string& script : {parabola("($x + 5) ^ 2 + 1"), std::string("exit 1")}) {
    EXPECT_EQ(RunScript(script, options), 255);
    EXPECT_TRUE(Mentions(err, {script == "exit 1" ? "status 1" : "another objective"}));
    EXPECT_EQ(out, "");
    EXPECT_TRUE(ReadFile(folder / "saved") == saved);
  }
  ASSERT_EQ(RunScript(parabola("($x + 5) ^ 2 + 1"), options + "--iterations=4 --resume"), 0) << err;
  EXPECT_NEAR(Numbers("best_value").at(0), std::pow(Numbers("best_position").at(0) + 5, 2) + 1,
              1e-3);
}

TEST_F(SwarmTool, WorksInDoubleAndTakesExponents) {
  Printed(
      kSmall +
      std::string("--shift=100000001 --lower=99999000 --upper=100001000 --evaluations=1e5 --json"));
  EXPECT_NEAR(Numbers("best_position").at(0), 100000001, 1e-6);
  EXPECT_EQ(Numbers("evaluations").at(0), 100000);
  ExpectFailure(kSmall + std::string("--evaluations=1.234e2"), {"an integer", "'1.234e2'"});
}

TEST_F(SwarmTool, EachSwarmsValueCountsAnIterationThatWasCutShort) {
  ASSERT_EQ(RunScript("for i in 5 3 4; do read x; echo $i; done; sleep 60",
                      "--particles=2 --swarms=3 --time-limit=1 --command-mode=keep"),
            0)
      << err;
  EXPECT_TRUE(Mentions(out, {"\"best_value\": 3,", "\"swarm_values\": [3, 4, null]"}));
}

TEST_F(SwarmTool, KeepsItsResultWhenInterrupted) {
  WriteFile(folder / "f.sh",
            "for i in 3 2 1; do read x; echo $i; done; read x; kill $(cat pid); sleep 60");
  EXPECT_EQ(Run("sh -c 'echo $$ >pid; exec pso-minimize --command=\"sh f.sh\" --dim=1 --lower=0 "
                "--upper=1 "
                "--particles=3 --checkpoint=saved'"),
            255);
  EXPECT_TRUE(Mentions(out + err, {"best value: 1\n", "stopped by: interrupt", "was interrupted"}));
  Swarm<double> swarm;
  ReadKaldiObject(folder / "saved", &swarm);
  EXPECT_EQ(swarm.BestValue(), 1);
}

TEST_F(SwarmTool, RefusesBadProblems) {
  const std::string small = kSmall + std::string("--history=old ");
  ExpectFailure(small + "--lower=2 --upper=1", {"reversed: 2 to 1"});
  ExpectFailure(small + "--upper=inf", {"--upper", "finite"});
  ExpectFailure(small + "--double=false --upper=1e39", {"--upper", "finite float"});
  ExpectFailure(small + "--double=false --lower=0.123456791 --upper=0.123456791",
                {"dimension 1", "--double"});
  ExpectFailure(small + "--particles=0", {"1 particle or more"});
  ExpectFailure(small + "--dim=0", {"--dim must be 1 or more"});
  ExpectFailure(small + "--lower=1,2", {"--lower has 2 dimensions, and --dim has 3"});
  ExpectFailure(small + "--lower='1;2'", {"--lower is not numbers", "'1;2'"});
  ExpectFailure(small + "--start=0,0,101", {"starting point 1 has 101 in dimension 3"});
  ExpectFailure(small + "--topology=star",
                {"ring, global, von-neumann, random or hollow-ring, not 'star'"});
  ExpectFailure(small + "--function=spher", {"sphere, rosenbrock", "'spher'"});
  ExpectFailure(small + "--command=cat", {"either --function or --command"});
  ExpectFailure(small + "--start=./old", {"would replace"});
  ExpectFailure(small + "--curve=c.png", {"--curve", ".svg"});
  ExpectFailure(small + "--history=h.npy", {"--history", "CSV"});
  ExpectFailure(small + "--informants=2", {"--topology=random"});
  ExpectFailure(small + "--checkpoint=nowhere/saved", {"nowhere/saved"});
  ExpectFailure(small + "--particles=1000000000 --dim=100000", {"TiB"});
  ExpectFailure(small + "--rotation=random --dim=2001", {"at most 2000"});
  ExpectFailure("pso-minimize --function=sphere", {"give --dim"});
  ExpectFailure("pso-minimize --command=cat --dim=2", {"--lower and --upper"});
}

TEST_F(GpuTools, FlyTheSwarmsOfTheCpu) {
  for (const SwarmFunction function : kSwarmFunctions) {
    ExpectSameOnBothDevices("pso-minimize --seed=0",
                            "--method=swarm --dim=30 --shift=random --history=- --function=" +
                                SwarmFunctionName(function));
  }
}

}  // namespace
}  // namespace kaldi::test
