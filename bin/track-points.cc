#include <iostream>

#include "bin/support/assignment-options.h"
#include "bin/support/output-names.h"
#include "cudamatrix/assignment/short-tracks.h"
#include "util/formats/detections.h"
#include "util/images/tracks.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Links detections into tracks, looking at three frames at a time, and proves how near the "
    "best\n"
    "linking that is. DETECTIONS is a CSV file with columns frame, x, y and perhaps z, or is in\n"
    "MOTChallenge's format. TRACKS gets its rows with a column added, or MOTChallenge's results.\n"
    "\n"
    "Usage: track-points [options] DETECTIONS TRACKS\n"
    "  e.g. printf 'frame,x,y\\n0,0,0\\n0,5,0\\n1,1,1\\n1,4,1\\n2,2,2\\n2,3,2\\n' >spots.csv &&\n"
    "         track-points --svg=tracks.svg spots.csv tracks.csv\n";

struct TrackOptions {
  void Register(ParseOptions* options) {
    options->Register(
        "closed", &tracking.closed,
        "Every target is in every frame, and the cost is the second difference alone");
    options->Register("max-distance", &max_distance, "The longest link; by default the costs say");
    options->HideDefault("max-distance");
    options->Register("divisions", &tracking.divisions,
                      "A track may split in two. This adds a column, parent");
    options->Register("scale", &scale,
                      "The usual length of a track's second difference, or auto. With a length, or "
                      "any of the next four, costs are lengths and are not learnt");
    options->Register("birth-cost", &birth_cost, "Of starting a track, in units of the scale");
    options->Register("death-cost", &death_cost, "Of ending one");
    options->Register("miss-cost", &miss_cost, "Of missing one frame");
    options->Register("distance-weight", &distance_weight,
                      "A link costs this times its length. With --closed the default is 0");
    options->Register("max-missed", &tracking.max_missed,
                      "The most frames in a row that a track may miss");
    options->Register("min-length", &min_length,
                      "A track of fewer detections is a false alarm, and gets -1");
    options->Register("columns", &read.csv.columns, "Other names for frame,x,y or frame,x,y,z");
    options->Register("track-column", &track_column, "The name of the added column");
    options->Register("svg", &svg, "Draw the tracks in this file");
    options->RegisterStandard("csv-separator", &read.csv.separator,
                              "auto, comma, semicolon, tab or space");
    options->RegisterStandard("csv-decimal", &read.csv.decimal,
                              "The decimal mark: auto, point or comma");
    options->RegisterStandard("csv-skip", &read.csv.skip, "Lines to ignore at the top");
  }

  void Check(const ParseOptions& options) {
    const auto given = [&](const char* name, double value) {
      return options.WasSet(name) ? std::optional(value) : std::nullopt;
    };
    tracking.birth_cost = given("birth-cost", birth_cost);
    tracking.death_cost = given("death-cost", death_cost);
    tracking.miss_cost = given("miss-cost", miss_cost);
    tracking.distance_weight = given("distance-weight", distance_weight);
    tracking.max_distance = given("max-distance", max_distance);
    for (const char* name : {"scale", "birth-cost", "death-cost", "miss-cost", "max-missed"}) {
      if (tracking.closed && options.WasSet(name))
        KALDI_WARN << "--" << name << " has no effect with --closed";
    }
    read.Check();
    CheckAtLeast("min-length", min_length, 1);
    if (scale != "auto") {
      tracking.scale = ParseNumber<double>(scale);
      if (!tracking.scale)
        CUMATRIX_THROW << "--scale must be a length or auto, not " << Quoted(scale);
    }
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c > 127;
    };
    if (track_column.empty() || !std::all_of(track_column.begin(), track_column.end(), is_plain))
      CUMATRIX_THROW << "--track-column takes letters, digits and _, not " << Quoted(track_column);
  }

  TrackingOptions tracking;
  ArrayReadOptions read;
  std::string scale = "auto", track_column = "track", svg;
  double birth_cost = 3, death_cost = 3, miss_cost = 1.5, distance_weight = 0.2, max_distance = 0;
  int32 min_length = 1;
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SolverOptions solver;
  TrackOptions track;
  solver.Register(&options);
  track.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;
  solver.Check();
  track.Check(options);
  const std::string input = options.GetArg(1), output = options.GetArg(2);
  CheckCsvName("TRACKS", output);
  CheckSvgName("--svg", track.svg);
  CheckPrintsOnce({output.empty() ? "-" : output, track.svg}, solver.json);

  const Detections detections = ReadDetections(input, track.read.csv);
  if (std::count(detections.names.begin(), detections.names.end(), track.track_column) > 0) {
    CUMATRIX_THROW << PrintableRxfilename(input) << " already has a column "
                   << Quoted(track.track_column) << "; name the new one with --track-column";
  }
  Output tracks_file(output, false), svg_file;
  if (!track.svg.empty()) svg_file.OpenOrThrow(track.svg, false, false);
  KALDI_LOG << "Read "
            << Counted(std::ssize(detections.frames),
                       detections.is_mot ? "MOTChallenge detection" : "detection");

  solver.SelectDevice();
  Tracking tracking;
  solver.Run([&](const MultiframeOptions& chosen) {
    track.tracking.solver = chosen;
    tracking = (solver.use_double ? TrackPoints<double> : TrackPoints<float>)(detections.frames,
                                                                              detections.positions,
                                                                              track.tracking);
  });
  DropShortTracks(track.min_length, &tracking);

  WriteTracks(tracks_file.Stream(), detections, tracking.tracks, track.track_column);
  if (svg_file.IsOpen()) {
    std::vector<int32> shown = tracking.tracks;
    for (int32& number : shown) number += detections.is_mot && number >= 0 ? 1 : 0;
    DrawTracks(svg_file.Stream(), detections.frames, detections.positions, shown);
    svg_file.Close();
  }
  tracks_file.Close();
  if (detections.disarmed > 0) {
    KALDI_WARN << "Put ' in front of " << Counted(detections.disarmed, "cell")
               << " that a spreadsheet would run as a formula";
  }
  const bool has_scale = tracking.scale > 0;
  KALDI_LOG << "Wrote " << Counted(tracking.num_tracks, "track")
            << (has_scale ? (Message() << ", with --scale=" << tracking.scale).Text() : "");
  const std::string report = solver.Report(
      tracking.bounds, tracking.stopped_by,
      {{"tracks", tracking.num_tracks}, {"scale", has_scale ? Json(tracking.scale) : Json()}});
  if (ClassifyWxfilename(output) == kStandardOutput || track.svg == "-") {
    std::cerr << report;
  } else {
    Print(report);
  }
  return 0;
}

}  // namespace kaldi::tool
