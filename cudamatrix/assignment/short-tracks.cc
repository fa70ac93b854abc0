#include "cudamatrix/assignment/short-tracks.h"

namespace kaldi {

void DropShortTracks(int32 min_length, Tracking* tracking) {
  std::vector<int32> numbers(tracking->num_tracks);
  for (const int32 track : tracking->tracks) {
    if (track >= tracking->num_tracks)
      CUMATRIX_THROW << "DropShortTracks: there is no track " << track;
    if (track >= 0) ++numbers[track];
  }
  tracking->num_tracks = 0;
  for (int32& number : numbers) number = number < min_length ? -1 : tracking->num_tracks++;
  std::vector<int32> parents;
  for (size_t track = 0; track < std::min(tracking->parents.size(), numbers.size()); ++track) {
    const int32 parent = tracking->parents[track];
    if (numbers[track] >= 0) parents.push_back(parent < 0 ? -1 : numbers.at(parent));
  }
  tracking->parents = std::move(parents);
  for (int32& track : tracking->tracks) track = track < 0 ? -1 : numbers[track];
}

}  // namespace kaldi
