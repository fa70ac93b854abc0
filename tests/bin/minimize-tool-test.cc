// pso-minimize on formulas, data, constraints and integers, and with many workers.
#include <regex>

#include "tests/bin/swarm-tool.h"

namespace kaldi::test {
namespace {

class MinimizeTool : public SwarmTool {
 protected:
  const std::string tool = "pso-minimize --use-gpu=no --seed=0 --json ";
};

TEST_F(MinimizeTool, FitsColumnsByNameAndPlotsTheFit) {
  // The least squares of a line through these is 0.5 + 1.4 t.
  WriteFile(folder / "d.csv",
            "\xEF\xBB\xBFsample;<y> (mV);spare;time (s)\r\nA;2,0;;1\r\nB;3,0;;2\r\nC;5,0;7;3\r\n"
            "D;6,0;;4\r\n");
  const std::string fit = tool + "--data=d.csv --variables=slope=-9:9,a=0:5 ";
  Printed(fit + "--formula='sum((y_mV - a - slope * time_s)^2)' --plot=fit.svg --history=h.csv");
  ASSERT_EQ(Numbers("best_position").size(), 2);
  EXPECT_NEAR(Numbers("best_position")[0], 1.4, 1e-9);
  EXPECT_NEAR(Numbers("best_position")[1], 0.5, 1e-9);
  EXPECT_TRUE(Mentions(out, {"\"method\": \"auto\", \"feasible\": true", "\"converged\": true"}));
  EXPECT_GT(Numbers("agreeing_starts").at(0), 5);
  const std::vector<double> rows = Values<double>("h.csv");
  EXPECT_EQ(std::vector(rows.end() - 2, rows.end()),
            (std::vector<double>{20000, Numbers("best_value").at(0)}));
  for (size_t i = 5; i < rows.size(); i += 3) ASSERT_LE(rows[i], rows[i - 3]);
  EXPECT_TRUE(Mentions(ReadFile(folder / "fit.svg"), {">y_mV<", ">time_s<", ">residuals<", "h0M"}));

  ExpectFailure(fit + "--formula='sum((y_mV - a - slope * times)^2)'", {"did you mean 'time_s'"});
  ExpectFailure(fit + "--formula='y_mV - a - slope'", {"sum("});
  ExpectFailure(fit + "--formula='sum(spare * a * slope)'", {"line 2, column 3", "is empty"});
  ExpectFailure(fit + "--formula='sum(y_mV * a * slope)' --plot=old.svg", {"no difference"});
  ExpectFailure(fit + "--formula='sum(y_mV * a * slope)' --history=d.csv", {"d.csv"});
  WriteFile(folder / "bare.txt", "1.5 2.5\n2.5 4.5\n");
  const std::string bare = tool + "--data=bare.txt --variables=a=0:9 ";
  ExpectFailure(bare + "--formula='sum((y - a)^2)'", {"no formula uses", "c1 or c2"});
  Printed(bare + "--formula='sum((c2 - a)^2)'");
  EXPECT_NEAR(Numbers("best_position").at(0), 3.5, 1e-9);
}

TEST_F(MinimizeTool, MatchesNistsCertifiedFit) {
  const std::string path = TestDataPath("nist/MGH09.dat");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  const std::string text = ReadFile(path);
  WriteFile(folder / "d.txt", text.substr(text.rfind("Data:") + 5));
  Printed(tool +
          "--formula='sum((y - b1*(x^2 + x*b2) / (x^2 + x*b3 + b4))^2)' --data=d.txt "
          "--variables=b1=0:2.5,b2=0:3.9,b3=0:4.15,b4=0:3.9");
  const std::regex certified(R"(b\d = +\S+ +\S+ +(\S+))");
  std::sregex_iterator row(text.begin(), text.end(), certified);
  ASSERT_EQ(Numbers("best_position").size(), 4);
  for (const double found : Numbers("best_position"))
    EXPECT_NEAR(found / std::stod((*row++)[1]), 1, 1e-8);
}

TEST_F(MinimizeTool, DesignsThePressureVessel) {
  Printed(tool +
          "--formula='s = a / 16; h = b / 16; 0.6224*s*r*l + 1.7781*h*r^2 + 3.1661*s^2*l + "
          "19.84*s^2*r' --variables=a=1:99,b=1:99,r=10:200,l=10:200 --integers=a,b "
          "--constraints='s >= 0.0193*r; h >= 0.00954*r; pi*r^2*l + 4/3*pi*r^3 >= 1296000'");
  EXPECT_NEAR(Numbers("best_value").at(0), 6059.714335, 1e-4);
  EXPECT_TRUE(Mentions(out, {"\"best_position\": [13, 7, 42.0984", "\"feasible\": true"}));
}

TEST_F(MinimizeTool, FailsWithNoFeasiblePointAndWarnsIfItHasNotConverged) {
  EXPECT_EQ(Run(tool + "--formula=a --variables=a=0:1 --constraints='a >= 3' --evaluations=500"),
            255);
  EXPECT_TRUE(Mentions(out + err, {"\"feasible\": false, \"violation\": 2,", "no feasible point",
                                   "\"stopped_by\": \"evaluations\""}));
  Printed(tool + "--function=rosenbrock --dim=9 --evaluations=50");
  EXPECT_TRUE(Mentions(out + err, {"\"converged\": false", "had not converged"}));
}

TEST_F(MinimizeTool, ACommandGetsIntegersAndGivesConstraintsToAnyNumberOfWorkers) {
  WriteFile(folder / "f.py", R"(import sys
open("starts", "a").write("x")
for line in sys.stdin:
    n, a, b = line.split()
    n, a, b = int(n) / 1e6, float(a), float(b)
    print("nan" if a < -4 else f"{a * a + b * b - n} {n - 1}\t{a + b - 2}", flush=True)
)");
  const std::string run =
      "pso-minimize --seed=0 --command='python3 f.py' --command-mode=keep --equalities=1 "
      "--variables=n=999990:1000010,a=-5:5,b=-5:5 --integers=n --evaluations=1500 --history=- ";
  const std::string alone = Printed(run);
  EXPECT_TRUE(
      Mentions(out + err, {"  n = 1000000\n", "feasible: yes", "a value and 2 constraints"}));
  EXPECT_NEAR(std::stod(out.substr(out.find(':') + 1)), 1, 1e-7);
  EXPECT_EQ(Printed(run + "--workers=3"), alone);
  EXPECT_EQ(ReadFile(folder / "starts"), "xxxx");

  const std::string small = "pso-minimize --dim=1 --lower=0 --upper=1 --evaluations=60 --seed=0 ";
  EXPECT_EQ(Printed(small + "--command='tac | tac' --command-mode=restart --workers=5"),
            Printed(small + "--command=cat"));
  EXPECT_EQ(Run(small + "--command='echo 1 -1; echo 2; sleep 60'"), 255);
  EXPECT_TRUE(Mentions(err + out, {"'2' as answer 2", "have had 2 numbers", "best value: 1\n"}));
  ExpectFailure(small + "--command=cat --equalities=1", {"too few"});
}

TEST_F(MinimizeTool, WorkersRunAtOnce) {
  // Each waits until all four have started.
  WriteFile(folder / "f.sh",
            "echo >>starts; while [ $(wc -l <starts) -lt 4 ]; do sleep 0.05; done; cat");
  Printed(tool +
          "--command='sh f.sh' --command-mode=keep --workers=4 --dim=1 --lower=0 --upper=1 "
          "--evaluations=12 --time-limit=60");
  EXPECT_EQ(Numbers("evaluations").at(0), 12);
}

TEST_F(MinimizeTool, ASwarmsOptionsOrCheckpointChooseTheSwarm) {
  const std::string run = "pso-minimize --use-gpu=no --function=sphere --dim=3 --evaluations=400 ";
  const std::string swarm = Printed(run + "--seed=0 --method=swarm");
  EXPECT_EQ(Printed(run + "--seed=0 --wall=damp"), swarm);
  EXPECT_EQ(Printed(run + "--seed=0 --iterations=99"), swarm);
  Printed(run + "--seed=0 --method=swarm --evaluations=80 --checkpoint=saved");
  EXPECT_EQ(Printed(run + "--checkpoint=saved"), swarm);
  ExpectFailure(run + "--checkpoint=saved --method=cma", {"--method=swarm", "--resume=false"});
  ExpectFailure(run + "--method=auto --particles=9", {"--particles goes with --method=swarm"});
  ExpectFailure(run + "--method=de", {"auto, cma or swarm, not 'de'"});
}

TEST_F(MinimizeTool, GoesOnFromEachSavedKindOfAttempt) {
  const std::string run =
      "pso-minimize --use-gpu=no --formula='sum(abs(x - 1) - cos(4 * x))' --dim=2 --lower=-5 "
      "--upper=5 --constraints='x[0] <= x[1]' --evaluations=50000 --history=- ";
  const std::string whole = Printed(run + "--seed=0");
  for (const std::string kind : {"polish", "axes", "cma", "swarm"}) {
    std::filesystem::copy(FixturePath("swarm/search-" + kind + "-v1"), folder / kind);
    EXPECT_EQ(Printed(run + "--checkpoint=" += kind), whole);
    EXPECT_TRUE(Mentions(err, {"Resuming"}));
  }
}

TEST_F(MinimizeTool, RefusesBadVariables) {
  const std::string run = tool + "--formula='a * b' ";
  ExpectFailure(run + "--variables=a=0:1,b", {"'b' where a name and its bounds"});
  ExpectFailure(run + "--variables=a=0:1,b=2:1", {"'b=2:1'", "reversed"});
  ExpectFailure(run + "--variables=a=0:1,b=0:inf", {"'b=0:inf'", "finite"});
  ExpectFailure(run + "--variables=a=0:1,a=0:1", {"'a' twice"});
  ExpectFailure(run + "--variables=a,b", {"--lower and --upper"});
  ExpectFailure(run + "--variables=a=0:1,b=0:1 --lower=0", {"leave out --lower"});
  ExpectFailure(run + "--variables=a=0:1,b=0:1 --dim=3", {"2 names", "--dim has 3"});
  ExpectFailure(run + "--variables=a=0:1,b=0:1 --integers=c", {"'c'"});
  ExpectFailure(run + "--variables=a=0:1,b=0.2:0.3 --integers=b", {"no integer", "'b'"});
  ExpectFailure(run + "--variables=a=0:1,b=0:1 --workers=2", {"--workers goes with --command"});
  ExpectFailure(tool + "--function=sphere --dim=2 --integers=1", {"x[0] to x[1]"});
  Printed(run + "--variables=b,a --lower=1,-3 --upper=2");
  EXPECT_EQ(Numbers("best_position"), (std::vector<double>{2, -3}));
}

TEST_F(GpuTools, MinimizeAsTheCpuDoes) {
  const std::string ripples =
      "--formula='sum(x^2 - 3 * cos(5 * x))' --dim=9 --lower=-4 --upper=5 --history=- ";
  for (const std::string more :
       {"--runs=64 --evaluations=3e5", "--method=swarm", "--integers=x[1]"})
    ExpectSameOnBothDevices("pso-minimize --seed=0", ripples + more);
}

}  // namespace
}  // namespace kaldi::test
