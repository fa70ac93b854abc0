// assign-linear, assign-multiframe and track-points.
#include <map>

#include "cudamatrix/assignment/assignment-lib.h"
#include "tests/bin/tools.h"
#include "util/array-files.h"
#include "util/formats/detections.h"

namespace kaldi::test {
namespace {

std::string Instance(const std::string& name) {
  return ' ' + ParseOptions::Escape(FixturePath("assignment/" + name));
}

double JsonNumber(const std::string& json, const std::string& key) {
  return std::stod(json.substr(json.find('"' + key + "\": ") + key.size() + 4));
}

TEST_F(Tools, AssignLinearPrintsTheMatching) {
  WriteFile(folder / "costs.csv", "a,b\n4,1\n2,inf\n3,9\n");
  EXPECT_EQ(Printed("assign-linear costs.csv"), "cost: 3\nassignment: 1 0 -1\n");
  EXPECT_TRUE(Mentions(Printed("assign-linear --maximize --json costs.csv"),
                       {R"({"cost": 13, "assignment": [0, -1, 1], "row_duals": [)"}));
  ExpectFailure("echo '[ 1 2 ; nan 4 ]' | assign-linear -", {"row 2, column 1 is NaN"});
  ExpectFailure("echo '[ 1 inf ; 2 inf ]' | assign-linear -",
                {"infeasible", "rows 1 and 2 have only column 1", "no row may take column 2"});
  ExpectFailure("echo '[ 1e308 inf ; inf 1e308 ]' | assign-linear -", {"overflows"});
  ExpectFailure("assign-linear" + Instance("uniform-5x6-triplets.npy"),
                {"a matrix", "4 x 5 x 5 x 5"});
  EXPECT_EQ(Printed("assign-linear --cost-limit=1.5 costs.csv"), "cost: 1\nassignment: 1 -1 -1\n");
  EXPECT_EQ(Printed("assign-linear --cost-limit=5 --maximize costs.csv"),
            "cost: 9\nassignment: -1 -1 1\n");
  ExpectFailure("assign-linear --cost-limit=nan costs.csv", {"cost limit", "nan"});
  ExpectFailure("assign-linear --time-limit=-1 costs.csv", {"time-limit"});
}

TEST_F(Tools, AssignLinearTakesABatch) {
  StoredArray array;
  array.shape = {2, 2, 2};
  array.values = Matrix<double>(AsMatrix<double>({5, 1, 2, 5, 1, 7, 7, 3}, 4));
  WriteArray(array, folder / "batch.npy");
  EXPECT_EQ(Printed("assign-linear batch.npy"),
            "cost: 3\nassignment: 1 0\ncost: 4\nassignment: 0 1\n");
  array.As<double>()(1, 2) = NAN;
  WriteArray(array, folder / "batch.npy");
  ExpectFailure("assign-linear batch.npy", {"matrix 2", "row 2, column 1 is NaN"});
}

TEST_F(Tools, AssignLinearKeepsSparseCostsSparse) {
  const auto market = [&](const std::string& rest) {
    WriteFile(folder / "c.mtx", "%%MatrixMarket matrix " + rest);
    return std::string("assign-linear c.mtx");
  };
  const std::string crossed = "assignment: 1 0\n";
  EXPECT_EQ(Printed(market("coordinate real general\n2 2 4\n1 2 0\n2 1 3\n2 2 -9\n2 1 4\n")),
            "cost: 7\n" + crossed);
  EXPECT_EQ(Printed("assign-linear 'c.mtx[1:1,:]'"), "cost: -9\nassignment: 1\n");
  EXPECT_EQ(Printed(market("coordinate pattern symmetric\n2 2 1\n2 1\n")), "cost: 2\n" + crossed);
  EXPECT_EQ(Printed(market("array real general\n2 2\n9\n0\n1\n9\n")), "cost: 1\n" + crossed);
  EXPECT_EQ(Printed(market("coordinate real general\n2 4000000 2\n1 4000000 1\n2 1 1\n")),
            "cost: 2\nassignment: 3999999 0\n");
  ExpectFailure(market("coordinate real general\n2 3 1\n1 1 1\n"), {"row 2 has no column"});
  ExpectFailure(market("coordinate real general\n2 2000000000 0\n"), {"too empty"});
  for (const bool binary : {false, true}) {
    WriteKaldiObject(SparseMatrix<float>(2, {{{1, 2}}, {{0, 3}, {1, 1}}}), folder / "c.smat",
                     binary);
    EXPECT_EQ(Printed("assign-linear c.smat"), "cost: 5\n" + crossed);
  }
}

TEST_F(Tools, AssignMultiframeProvesItsBound) {
  const std::string pairs = Instance("uniform-5x6-pairs.npy"),
                    triplets = Instance("uniform-5x6-triplets.npy");
  const std::string json =
      Printed("assign-multiframe --json --certificate=proof.npy" + pairs + triplets);
  EXPECT_NEAR(JsonNumber(json, "upper_bound"), 11.446025, 1e-6);
  EXPECT_NEAR(JsonNumber(json, "gap"), 1 - JsonNumber(json, "lower_bound") / 11.446025, 1e-6);
  EXPECT_TRUE(Mentions(json, {R"("stopped_by": "max-passes", "permutations": [[)"}));
  const auto stacked = [](const std::string& kind) {
    StoredArray array = ReadArray(FixturePath("assignment/uniform-5x6-" + kind + ".npy"));
    return CuMatrix<double>(AsMatrix(ValuesOf(array.As<double>()), 5));
  };
  EXPECT_EQ(CheckCertificate(StoredCosts(stacked("pairs"), stacked("triplets")),
                             ReadArray(folder / "proof.npy").As<double>()),
            JsonNumber(json, "lower_bound"));
  const std::string classic =
      Printed("assign-multiframe --json --method=classic" + pairs + triplets);
  EXPECT_LT(JsonNumber(classic, "lower_bound"), JsonNumber(json, "lower_bound"));

  StoredArray array;
  array.shape = {0, 2, 2, 2};
  WriteArray(array, folder / "none.npy");
  array.values = Matrix<double>(AsMatrix<double>({5, 1, 2, 5}, 4));
  array.shape = {1, 2, 2};
  WriteArray(array, folder / "one.npy");
  EXPECT_TRUE(Mentions(Printed("assign-multiframe one.npy none.npy"),
                       {"upper bound: 3\n", "permutation: 1 0\n"}));

  ExpectFailure("assign-multiframe one.npy" + triplets, {"1 x 2 x 2", "must be 0 x 2 x 2 x 2"});
  ExpectFailure("assign-multiframe" + triplets + pairs, {"expected pair costs", "4 x 5 x 5 x 5"});
  ExpectFailure("assign-multiframe --certificate=one.npy one.npy none.npy", {"'one.npy'"});
  ExpectFailure("assign-multiframe --method=fast one.npy none.npy", {"block or classic"});
  WriteFile(folder / "x", "[ 0 ; 0 ]");
  ExpectFailure("echo '[ inf ]' | assign-multiframe --certificate=old x -", {"infeasible"});
  ExpectFailure("echo '[ nan ]' | assign-multiframe x -", {"triplet cost at (1, 1, 1, 1)", "NaN"});
}

TEST_F(Tools, TrackPointsKeepsTheRowsAsTheyWereSaved) {
  const auto tracked = [&](const std::string& text, const std::string& options = "") {
    WriteFile(folder / "in", text);
    return Printed("track-points " + options + " in -");
  };
  EXPECT_EQ(
      tracked(",y,x,mass,frame\n0,9,1,\"a, b\",1.0\n1,0,0,=1+1,0\n2,9,0,-7,0\n3,0,1,,1\n"),
      ",y,x,mass,frame,track\n0,9,1,\"a, b\",1.0,1\n1,0,0,'=1+1,0,0\n2,9,0,-7,0,1\n3,0,1,,1,0\n");
  EXPECT_EQ(
      tracked("LABEL,POSITION_X,POSITION_Y,POSITION_Z,FRAME\nLabel,X,Y,Z,Frame\nLabel,X,Y,Z,Frame\n"
              ",(um),(um),(um),\nID1,0,0,0,0\nID2,0,0,50,0\nID3,0,0,51,1\nID4,0,0,1,1\n"),
      "LABEL,POSITION_X,POSITION_Y,POSITION_Z,FRAME,track\nLabel,X,Y,Z,Frame,track\n"
      "Label,X,Y,Z,Frame,track\n,(um),(um),(um),,\nID1,0,0,0,0,0\nID2,0,0,50,0,1\nID3,0,0,51,1,"
      "1\nID4,0,0,1,1,0\n");
  EXPECT_EQ(tracked("\xEF\xBB\xBFRun 3\r\n\r\nFrame;X [nm];Y "
                    "[nm];\r\n0;1,5;2;\r\n;;;\r\n1;1,6;2;\r\n1;90;2;\r\n",
                    "--min-length=2"),
            "Frame;X [nm];Y [nm];track\n0;1,5;2;0\n1;1,6;2;0\n1;90;2;-1\n");
  EXPECT_EQ(tracked("t\ta\tb\ttrack\n4\t1\t2\t7\n", "--columns=t,a,b --track-column=new"),
            "t\ta\tb\ttrack\tnew\n4\t1\t2\t7\t0\n");
  EXPECT_EQ(tracked("# frame x y\n0 1 2\n"), "frame x y track\n0 1 2 0\n");
  EXPECT_EQ(tracked("frame,x,y\n"), "frame,x,y,track\n");
  EXPECT_EQ(tracked("2,-1,101,0,10,20,0.5\n1,-1,100,0,10,20,0.9\n1,-1,0,0,8,8,1\n2,-1,1,0,8,8,1\n",
                    "--svg=a.svg"),
            "1,1,0,0,8,8,1,-1,-1,-1\n1,2,100,0,10,20,0.9,-1,-1,-1\n2,1,1,0,8,8,1,-1,-1,-1\n2,2,101,"
            "0,10,20,0.5,-1,-1,-1\n");
  EXPECT_TRUE(Mentions(ReadFile(folder / "a.svg"),
                       {"points='20.0,20.0 28.8,20.0 '><title>track 1, frames 1 to 2", "</svg>"}));
}

TEST_F(Tools, TrackPointsFillsGapsAndLeavesOutIgnoredBoxes) {
  WriteFile(folder / "in",
            "1,7,0,0,40,90,1\n2,7,2,0,40,90,1\n4,7,6,0,40,90,1\n1,8,300,0,40,90,0\n"
            "2,8,300,0,40,90,0\n");
  EXPECT_EQ(Printed("track-points --min-length=1 in -"),
            "1,1,0,0,40,90,1,-1,-1,-1\n2,1,2,0,40,90,1,-1,-1,-1\n3,1,4,0,40,90,1,-1,-1,-1\n"
            "4,1,6,0,40,90,1,-1,-1,-1\n");
  WriteFile(folder / "in", "1,-1,0,0,40,90,0\n");
  EXPECT_EQ(Printed("track-points in -"), "1,1,0,0,40,90,0,-1,-1,-1\n");
  WriteFile(folder / "in", "frame,x,y\n0,0,0\n1,1,0\n2,2,0\n3,3,2\n3,3,-2\n4,4,2\n4,4,-2\n");
  EXPECT_EQ(Printed("track-points --divisions --scale=2 in -"),
            "frame,x,y,track,parent\n0,0,0,0,-1\n1,1,0,0,-1\n2,2,0,0,-1\n3,3,2,2,0\n3,3,-2,1,0\n"
            "4,4,2,2,0\n4,4,-2,1,0\n");
}

TEST_F(Tools, TrackPointsSaysWhatIsWrong) {
  const auto refuses = [&](const std::string& text, const std::string& options,
                           const std::string& message) {
    WriteFile(folder / "in", text);
    ExpectFailure("track-points " + options + " in old", {message});
  };
  refuses("frame,x,height\n0,1,2\n", "", "'in': line 1 has no column 'y'");
  refuses("0,1,2\n", "", "no row names the columns");
  refuses("", "", "empty");
  refuses("frame,x,y\n0,1,2\n1,nan,2\n", "", "line 3, column 2 ('x'): 'nan' is not a number");
  refuses("frame,x,y\n0.5,1,2\n", "", "not a whole frame number");
  refuses("frame,x,y\n0,1\n", "", "line 2 has 2 cells, but line 1 has 3");
  refuses("frame,x,y,frame\n0,1,2,0\n1,1,2,3\n", "", "line 3, column 4 ('frame'): '3' differs");
  refuses("1,-1,5,5,-2,3\n", "", "column 5: '-2' is not the size");
  refuses("1,-1,5,5,2,3\n", "--divisions", "no parents");
  refuses("frame,x,y,parent\n0,1,2,3\n", "--divisions", "'parent'");
  refuses("frame,x,y,track\n0,1,2,3\n", "", "--track-column");
  refuses("frame,x,y\n0,1,2\n1,1,2\n1,3,4\n", "--closed", "frame 0 has 1 and frame 1 has 2");
  refuses("frame,x,y\n0,1,2\n", "--svg=in", "'in'");
  refuses("frame,x,y\n0,1,2\n", "--svg=t.png", ".svg");
  refuses("frame,x,y\n0,1,2\n", "--birth-cost=-1", "birth cost");
  ExpectFailure("track-points --json in -", {"standard output"});
}

/// How many pairs of rows follow each other both in a target and in a track.
int CountTrueLinks(const std::vector<int64>& frames, const std::vector<double>& targets,
                   const std::vector<int32>& tracks) {
  std::map<std::pair<double, int64>, int32> track_of;
  for (size_t n = 0; n < frames.size(); ++n) track_of[{targets[n], frames[n]}] = tracks[n];
  int links = 0;
  for (auto a = track_of.begin(), b = std::next(a); b != track_of.end(); a = b++)
    links += a->first.first == b->first.first && a->second == b->second;
  return links;
}

/// Of the rows of every so many frames.
int TrueLinksIn(const std::string& path, int32 target_column, int every,
                const TrackingOptions& options) {
  const internal::Detections all = internal::ReadDetections(path);
  const Matrix<double> table = ReadArray(path).As<double>();
  std::vector<int64> frames;
  std::vector<double> targets, coordinates;
  for (int32 n = 0; n < table.NumRows(); ++n) {
    if ((all.frames[n] - 1) % every != 0) continue;
    frames.push_back(all.frames[n]);
    targets.push_back(table(n, target_column));
    coordinates.insert(coordinates.end(), {all.positions(n, 0), all.positions(n, 1)});
  }
  return CountTrueLinks(frames, targets,
                        TrackPoints(frames, AsMatrix(coordinates, 2), options).tracks);
}

// By SciPy, frame-by-frame matching recovers 1,029 and 864 of these 1,140 links.
TEST(TrueLinks, OfSyntheticTargetsAreRecovered) {
  EXPECT_GE(TrueLinksIn(FixturePath("assignment/easy-60x20.csv"), 3, 1, {.solver = {.gap = 1e-3}}),
            1130);
  EXPECT_GE(TrueLinksIn(FixturePath("assignment/medium-60x20.csv"), 3, 1,
                        {.closed = true, .solver = {.gap = 0.002}}),
            1060);
  // Here it recovers 771, and second differences alone are too noisy to match that.
  EXPECT_GT(TrueLinksIn(FixturePath("assignment/hard-60x20.csv"), 3, 1,
                        {.closed = true, .distance_weight = 1}),
            771);
}

// And 101 of these 112.
TEST(TrueLinks, OfPedestriansAreRecovered) {
  const std::string path = TestDataPath("mot15/TUD-Campus-gt.txt");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  EXPECT_EQ(TrueLinksIn(path, 1, 3, {}), 112);
}

TEST_F(GpuTools, AssignmentsAreTheSameOnBothDevices) {
  ExpectSameOnBothDevices("track-points", "--json --max-passes=20" + Instance("medium-60x20.csv") +
                                              " out.csv && cat out.csv");
  ExpectSameOnBothDevices("assign-multiframe", "--json" + Instance("tracking-10x8-pairs.npy") +
                                                   Instance("tracking-10x8-triplets.npy"));
  ExpectSameOnBothDevices("assign-linear", "--json --maximize" + Instance("easy-60x20.csv"));
}

}  // namespace
}  // namespace kaldi::test
