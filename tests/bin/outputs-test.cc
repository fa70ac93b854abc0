// No output destroys an input or another output, and no bad input ends in success.
#include "tests/bin/tools.h"

namespace kaldi::test {
namespace {

class Outputs : public Tools {
 protected:
  void SetUp() override {
    WriteFile(folder / "text", "a [ 0 1 ; 1 0 ] b [ 1 1 ; 0 0 ] c [ 0 0 ; 1 1 ]");
    Printed(
        "copy-feats ark:text ark,scp:f.ark,f.scp && head -n 2 f.scp >subset.scp && "
        "echo '[ 0 1 ; 1 0 ; 1 1 ]' | copy-matrix - m && ln -s m soft && ln m hard && "
        "echo k m >m.scp && echo k text >text.scp && echo 1,2 | copy-vector - v && "
        "printf 'x,y\\n1,2\\n' >named.csv && echo --print-args=false >conf");
  }

  std::string Snapshot() const {
    std::string all;
    for (const std::string& name : folder.Names()) {
      if (name != "old" && std::filesystem::is_regular_file(folder / name))
        all += ReadFile(folder / name);
    }
    return all;
  }

  void ExpectRefused(const std::string& command, const std::string& cause = "would replace") {
    const std::string before = Snapshot();
    ExpectFailure(command, {cause});
    EXPECT_TRUE(Snapshot() == before) << command;
  }
};

TEST_F(Outputs, NeverReplaceAnInputWithLessOrWithAnotherKind) {
  for (const char* command : {"rbm-train 'm[0:1]' m",
                              "rbm-train scp:m.scp m",
                              "rbm-train scp:m.scp m.scp",
                              "rbm-train soft m",
                              "rbm-train m soft",
                              "rbm-train hard ./m",
                              "rbm-train - m <m",
                              "rbm-train 'cat m |' m",
                              "rbm-train 'ark:copy-feats ark,s:f.ark ark:- |' f.ark",
                              "copy-matrix 'copy-matrix m[0:1] - |' m",
                              "copy-feats 'ark:copy-feats scp:subset.scp ark:- |' ark:f.ark",
                              "rbm-train --held-out=m ark:f.ark m",
                              "rbm-train --resume=false --checkpoint=m m new",
                              "copy-feats scp:f.scp ark:f.scp",
                              "copy-feats scp:subset.scp ark:f.ark",
                              "copy-feats scp:f.scp ark:f.ark",
                              "copy-feats scp:subset.scp ark,scp:f.ark,subset.scp",
                              "copy-feats ark:f.ark ark,scp:g,f.ark",
                              "copy-feats 'scp:sed s/$/[0:0]/ f.scp |' ark,scp:f.ark,f.scp",
                              "copy-matrix f.ark:2 f.ark",
                              "copy-matrix 'm[0:1]' m",
                              "copy-matrix named.csv named.csv",
                              "copy-matrix --config=conf m conf",
                              "copy-feats ark:text 'scp,p:echo a text |'",
                              "copy-feats scp:m.scp ark:m",
                              "matrix-sum-rows m m",
                              "matrix-sum-rows ark:f.ark ark:f.ark",
                              "matrix-sum ark:f.ark f.ark",
                              "matrix-sum scp:subset.scp ark:text ark:text",
                              "matrix-multiply m v m",
                              "matrix-plot m m",
                              "rand-matrix --dist=poisson --mean=m m",
                              "sample-binomial 5 m m",
                              "pso-minimize --function=sphere --start=m --history=m"}) {
    ExpectRefused(command);
  }
  Printed("head -c -3 f.ark >cut");
  ExpectRefused("copy-feats ark,p:cut ark:cut");
}

TEST_F(Outputs, NeverReplaceAListedFileThatIsYetToBeRead) {
  Printed("cp m p; cp m q; printf 'a p\\nb q\\n' >from; printf 'a q\\nb p\\n' >to");
  ExpectRefused("copy-matrix --scale=2 scp:from scp:to");
  ExpectRefused("cat from | copy-matrix --scale=2 scp:- scp:to");
}

TEST_F(Outputs, MayRewriteAWholeFileAsTheSameKind) {
  const std::string doubled = Printed("copy-matrix --scale=2 scp:f.scp ark,t:-");
  for (const char* command :
       {"copy-matrix --scale=2 ark:f.ark ark,scp:f.ark,f.scp",
        "matrix-sum ark:f.ark ark:text ark:f.ark", "matrix-sum ark:text ark:f.ark ark:f.ark",
        "copy-matrix --scale=2 scp:f.scp ark,scp,t:f.ark,f.scp",
        "copy-matrix --scale=2 'ark:cat f.ark |' ark:f.ark",
        "copy-matrix --scale=2 ark:- ark:f.ark <f.ark",
        "copy-feats 'ark:copy-matrix --scale=2 ark:f.ark ark:- |' ark:f.ark",
        ("copy-matrix --scale=2 'scp:tac f.scp |' ark,scp:f.ark,f.scp && "
         "copy-feats --compress --compression-method=6 'scp:sort f.scp |' ark,scp:f.ark,f.scp")}) {
    Printed("copy-feats ark:text ark,scp:f.ark,f.scp && " + std::string(command));
    EXPECT_EQ(Printed("copy-matrix ark:f.ark ark,t:-"), doubled) << command;
  }
  Printed("copy-matrix --scale=2 soft m && copy-matrix --scale=2 scp:m.scp scp:m.scp");
  EXPECT_EQ(Values<float>("m"), (std::vector<float>{0, 4, 4, 0, 4, 4}));
  Printed("echo 1,2 >a.csv && copy-matrix --scale=2 a.csv a.csv");
  EXPECT_EQ(ReadFile(folder / "a.csv"), "2,4\n");
  const std::string train = "rbm-train --use-gpu=no --seed=1 --epochs=1 --require-gain=false ";
  Printed(train + "--hidden=2 hard model && cp model first && " + train +
          "--init=model hard model");
  EXPECT_NE(ReadFile(folder / "model"), ReadFile(folder / "first"));
}

TEST_F(Outputs, AreNeverOneFile) {
  Printed("ln -s . here; ln -s new dangling; printf 'a m\\nb soft\\nc n\\n' >twice.scp");
  for (const char* command :
       {"copy-feats ark:text ark,scp:new,./new", "copy-feats ark:text ark,scp:new,here/new",
        "copy-feats ark:text ark,scp:new,dangling", "copy-feats ark:text scp:twice.scp",
        "copy-feats --write-num-frames=ark:here/m ark:text ark:m",
        "pso-minimize --function=sphere --dim=1 --history=new --checkpoint=here/new"}) {
    ExpectRefused(command, "one would be lost");
  }
  ExpectRefused("rbm-train --json ark:text m >>m", "standard output");
  Printed("copy-feats --write-num-frames=ark:/dev/null ark:text ark:/dev/null");
}

TEST_F(Outputs, AListThatIsPipedNamesTheNewArchive) {
  EXPECT_EQ(
      Printed(
          "copy-feats 'scp:tac f.scp; sleep 0.2 |' ark,scp,f:text,- | copy-feats scp:- ark,t:-"),
      Printed("copy-feats 'scp:tac f.scp |' ark,t:-"));
}

TEST_F(Outputs, WaitForTheChecksumOfGzipAndTheStatusOfACommand) {
  Printed("rand-matrix --seed=1 --rows=300 --cols=300 --key=z ark:- | cat f.ark - >a && gzip a");
  std::string packed = ReadFile(folder / "a.gz");
  packed[packed.size() - 6] ^= 1;
  WriteFile(folder / "a.gz", packed);
  Printed("sed s/f.ark/a.gz/ subset.scp >gz.scp");
  for (const char* command :
       {"copy-feats scp:gz.scp ark:old", "copy-matrix a.gz:2 old", "matrix-plot ark:a.gz old",
        "matrix-plot --key=a ark:a.gz old", "matrix-sum scp:subset.scp ark:a.gz ark:old",
        "matrix-sum scp:subset.scp scp:gz.scp ark:old", "matrix-plot 'ark:cat a.gz |' old",
        "matrix-plot ark:- old <a.gz"}) {
    ExpectRefused(command, "gzip data is damaged");
  }
  ExpectRefused("matrix-plot 'ark:cat f.ark; exit 3 |' old", "status 3");
  ExpectRefused("matrix-plot 'scp,bg:cat f.scp; exit 3 |' old", "status 3");
}

TEST_F(Tools, AListRunsCommandsOnlyIfAllowed) {
  WriteFile(folder / "in", "k touch ran; echo '[ 1 ]' |\n");
  WriteFile(folder / "ranged", "k touch ran; echo '[ 1 ]' |[0:0]\n");
  WriteFile(folder / "to", "j first\nk | touch ran; cat >/dev/null\n");
  const std::string entries = "echo 'j [ 1 ] k [ 1 ]' | ";
  for (const std::string& command : std::vector<std::string>{
           "copy-feats @ scp:in ark:out", "matrix-stats @ scp,bg:in", "matrix-dim @ scp,p:ranged",
           "matrix-dim @ 'scp:cat in |'", "echo k [ 1 ] | matrix-sum @ ark:- scp,p:in ark:out",
           entries + "copy-vector @ ark:- scp:to"}) {
    const auto with = [&](const char* option) {
      return std::string(command).replace(command.find('@'), 1, option);
    };
    ExpectFailure(with(""), {"entry 'k'", "--allow-pipes=true", "CUMATRIX_ALLOW_PIPES=1"});
    ExpectFailure("export CUMATRIX_ALLOW_PIPES=1; " + with("--allow-pipes=false"),
                  {"--allow-pipes is false"});
    Printed(with("--allow-pipes=true") + " && rm ran");
    Printed("export CUMATRIX_ALLOW_PIPES=1; " + with("") + " && rm ran");
  }
}

}  // namespace
}  // namespace kaldi::test
