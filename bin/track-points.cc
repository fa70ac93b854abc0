#include <iomanip>
#include <iostream>
#include <sstream>

#include "bin/support/assignment-options.h"
#include "bin/support/output-names.h"
#include "cudamatrix/assignment/box-tracks.h"
#include "cudamatrix/assignment/links/length-model.h"
#include "cudamatrix/assignment/short-tracks.h"
#include "util/formats/detections.h"
#include "util/images/tracks.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Links detections into tracks, with costs that it learns from them, and proves how near the\n"
    "best linking that is. DETECTIONS is a CSV file with columns frame, x, y and perhaps z, or is\n"
    "in MOTChallenge's format. TRACKS gets its rows with a column added, or MOTChallenge's\n"
    "results.\n"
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
    options->Register(
        "max-missed", &tracking.max_missed,
        "The most frames in a row that a track may miss. For boxes the default is 40");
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
    if (options.WasSet("max-missed")) boxes.max_missed = tracking.max_missed;
    boxes.drops_doubtful = !options.WasSet("min-length");
    boxes.max_distance = tracking.max_distance;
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

  void CheckColumns(const Detections& detections, const std::string& input) const {
    const auto has = [&](const std::string& name) {
      return std::ranges::count(detections.names, name) > 0;
    };
    if (has(track_column)) {
      CUMATRIX_THROW << PrintableRxfilename(input) << " already has a column "
                     << Quoted(track_column) << "; name the new one with --track-column";
    }
    if (tracking.divisions && detections.is_mot)
      CUMATRIX_THROW << "--divisions needs a table: MOTChallenge's results have no parents";
    if (tracking.divisions && (has("parent") || track_column == "parent"))
      CUMATRIX_THROW << "--divisions adds a column 'parent', and there is one already";
  }

  TrackingOptions tracking;
  BoxTrackingOptions boxes;
  ArrayReadOptions read;
  std::string scale = "auto", track_column = "track", svg;
  double birth_cost = assign::kUsualEndCost, death_cost = assign::kUsualEndCost;
  double miss_cost = assign::kUsualMissCost, distance_weight = assign::kUsualDistanceWeight;
  double max_distance = 0;
  int32 min_length = 1;
};

std::vector<AddedColumn> ColumnsOf(const Tracking& tracking, const TrackOptions& options) {
  std::vector<AddedColumn> columns{{options.track_column, tracking.tracks}};
  if (!options.tracking.divisions) return columns;
  columns.push_back({"parent", tracking.tracks});
  for (int32& track : columns.back().values) track = track < 0 ? -1 : tracking.parents[track];
  return columns;
}

/// It logs the model, too. The result is null if nothing was learnt.
Json DescribeMotion(const MotionModel& motion, int32 axes) {
  if (motion.populations.empty()) return {};
  std::vector<Json> populations;
  for (const auto& [share, step, persistence] : motion.populations) {
    const char* kind = persistence > 0.5 ? "directed" : persistence < -0.3 ? "stuck" : "Brownian";
    KALDI_LOG << "Learnt: " << std::setprecision(3) << 100 * share << "% of targets are " << kind
              << ", with steps of " << step << " and a persistence of " << persistence;
    populations.push_back(Json::Object({{"kind", std::string(kind)},
                                        {"share", share},
                                        {"step", step},
                                        {"persistence", persistence}}));
  }
  const std::vector drift(motion.drift.begin(), motion.drift.begin() + axes);
  const std::vector scales(motion.axis_scales.begin(), motion.axis_scales.begin() + axes);
  std::ostringstream drift_text;
  for (const double along : drift) drift_text << ' ' << std::setprecision(3) << along;
  KALDI_LOG << "Learnt: " << std::setprecision(3) << 100 * motion.miss_rate << "% misses, "
            << 100 * motion.birth_rate << "% births, " << 100 * motion.death_rate << "% deaths, "
            << 100 * motion.clutter_rate << "% clutter, and a drift of" << drift_text.str();
  return Json::Object({{"populations", populations},
                       {"drift", drift},
                       {"axis_scales", scales},
                       {"miss_rate", motion.miss_rate},
                       {"birth_rate", motion.birth_rate},
                       {"death_rate", motion.death_rate},
                       {"clutter_rate", motion.clutter_rate}});
}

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

  Detections detections = ReadDetections(input, track.read.csv);
  track.CheckColumns(detections, input);
  Output tracks_file(output, false), svg_file;
  if (!track.svg.empty()) svg_file.OpenOrThrow(track.svg, false, false);
  KALDI_LOG << "Read "
            << Counted(std::ssize(detections.frames),
                       detections.is_mot ? "MOTChallenge detection" : "detection");

  if (detections.ignored > 0)
    KALDI_LOG << "Left out " << Counted(detections.ignored, "row") << " that a 0 marks as ignored";

  solver.SelectDevice();
  const bool uses_boxes = detections.is_mot && track.tracking.LearnsCosts();
  Tracking tracking;
  solver.Run([&](const MultiframeOptions& chosen) {
    track.tracking.solver = track.boxes.solver = chosen;
    const auto track_points = solver.use_double ? TrackPoints<double> : TrackPoints<float>;
    tracking = uses_boxes ? TrackBoxes(detections.frames, detections.boxes, track.boxes)
                          : track_points(detections.frames, detections.positions, track.tracking);
  });
  DropShortTracks(track.min_length, &tracking);
  const Json motion = DescribeMotion(tracking.motion, detections.positions.NumCols());

  if (svg_file.IsOpen()) {
    std::vector<int32> shown = tracking.tracks;
    for (int32& number : shown) number += detections.is_mot && number >= 0 ? 1 : 0;
    DrawTracks(svg_file.Stream(), detections.frames, detections.positions, shown);
  }
  if (uses_boxes) {
    KALDI_LOG << "Left out " << Counted(std::ranges::count(tracking.tracks, -1), "false alarm")
              << "; --min-length=1 keeps every box";
    TrackedBoxes whole = CompleteTracks({detections.frames, detections.boxes, tracking.tracks});
    detections.frames = std::move(whole.frames);
    detections.boxes = std::move(whole.boxes);
    tracking.tracks = std::move(whole.tracks);
  }
  WriteTracks(tracks_file.Stream(), detections, ColumnsOf(tracking, track));
  if (svg_file.IsOpen()) svg_file.Close();
  tracks_file.Close();
  if (detections.disarmed > 0) {
    KALDI_WARN << "Put ' in front of " << Counted(detections.disarmed, "cell")
               << " that a spreadsheet would run as a formula";
  }
  const bool has_scale = tracking.scale > 0;
  KALDI_LOG << "Wrote " << Counted(tracking.num_tracks, "track")
            << (has_scale && tracking.motion.populations.empty()
                    ? (Message() << ", with --scale=" << tracking.scale).Text()
                    : "");
  const std::string report = solver.Report(tracking.bounds, tracking.stopped_by,
                                           {{"tracks", tracking.num_tracks},
                                            {"scale", has_scale ? Json(tracking.scale) : Json()},
                                            {"motion", motion}});
  if (ClassifyWxfilename(output) == kStandardOutput || track.svg == "-") {
    std::cerr << report;
  } else {
    Print(report);
  }
  return 0;
}

}  // namespace kaldi::tool
