#include "cudamatrix/assignment/short-tracks.h"

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

TEST(ShortTracks, AreDroppedAndTheRestNumberedAgain) {
  Tracking tracking;
  tracking.tracks = {0, 1, 2, 1, 2, 3, 2};
  tracking.num_tracks = 4;
  DropShortTracks(2, &tracking);
  EXPECT_EQ(tracking.tracks, (std::vector<int32>{-1, 0, 1, 0, 1, -1, 1}));
  DropShortTracks(3, &tracking);
  EXPECT_EQ(tracking.tracks, (std::vector<int32>{-1, -1, 0, -1, 0, -1, 0}));
  EXPECT_EQ(tracking.num_tracks, 1);
}

}  // namespace
}  // namespace kaldi::test
