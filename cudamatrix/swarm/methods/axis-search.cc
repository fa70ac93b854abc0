#include "cudamatrix/swarm/methods/axis-search.h"

namespace kaldi::internal::swarm {
namespace {

struct RankedPlace {
  double rank, place;
};

void AddFirstPlaces(std::vector<RankedPlace> ranked, size_t count, Numbers* places) {
  std::ranges::stable_sort(ranked, {}, &RankedPlace::rank);
  for (size_t i = 0; i < std::min(count, ranked.size()); ++i) places->push_back(ranked[i].place);
}

}  // namespace

Numbers AxisSearch::FirstPlaces() const {
  constexpr int32 kGrid = 16;
  Numbers places;
  for (int32 k = 0; k < kGrid; ++k) places.push_back(space_.At(axis_, (k + offset_) / kGrid));
  for (const double side : {-1.0, 1.0}) {
    places.push_back(side < 0 ? space_.lower[axis_] : space_.upper[axis_]);
    if (space_.IsInteger(axis_)) places.push_back(point_.x[axis_] + side);
  }
  return places;
}

Numbers AxisSearch::NextPlaces() const {
  Numbers values;
  for (const Sample& sample : samples_) values.push_back(sample.value);
  std::ranges::sort(values);
  const double quartile = values[values.size() / 4];
  const double goal = values[0] - 0.05 * (quartile < HUGE_VAL ? quartile - values[0] : 1);
  std::vector<RankedPlace> halves, dips;
  for (size_t k = 1; k < samples_.size(); ++k) {
    const Sample &left = samples_[k - 1], &here = samples_[k];
    const auto offer = [&](double rank, double wanted, double end, std::vector<RankedPlace>* list) {
      const double place = space_.Allowed(axis_, wanted);
      if (place > left.place && place < end && place != here.place && rank < HUGE_VAL)
        list->push_back({rank, place});
    };
    // Beside a point that has no value, the edge of those that have may be the lowest.
    const double lower = std::min(left.value, here.value),
                 higher = std::max(left.value, here.value);
    const double width = here.place - left.place;
    offer(
        (std::sqrt(lower - goal) + std::sqrt((higher < HUGE_VAL ? higher : lower) - goal)) / width,
        left.place + width / 2, here.place, &halves);
    if (k + 1 == samples_.size()) break;
    const Sample& right = samples_[k + 1];
    const double fall = (here.value - left.value) / width,
                 rise = (right.value - here.value) / (right.place - here.place);
    if (!(fall < 0 && rise > 0 && rise - fall < HUGE_VAL)) continue;
    const double bend = (rise - fall) / (right.place - left.place);
    const double shift = -(fall + bend * width) / (2 * bend);
    const double gain = bend * shift * shift;
    if (here.value - gain < values[0] + (values[0] - goal) && gain > 1e-13 * std::abs(here.value))
      offer(here.value - gain, here.place + shift, right.place, &dips);
  }
  Numbers places;
  AddFirstPlaces(std::move(dips), 2, &places);
  AddFirstPlaces(std::move(halves), 8 - places.size(), &places);
  return places;
}

void AxisSearch::Advance(Ledger* ledger) {
  Numbers places = round_ == 0 ? FirstPlaces() : NextPlaces();
  for (double& place : places) place = space_.Allowed(axis_, place);
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  std::erase(places, point_.x[axis_]);
  std::vector<Numbers> points(places.size(), point_.x);
  for (size_t k = 0; k < places.size(); ++k) points[k][axis_] = places[k];
  const std::vector<Point> found = ledger->Evaluate(std::move(points));

  if (round_ == 0) samples_ = {{point_.x[axis_], point_.value}};
  for (const Point& point : found) {
    samples_.push_back({point.x[axis_], point.FeasibleValue()});
    if (point.Beats(point_)) point_ = point;
  }
  std::ranges::stable_sort(samples_, {}, &Sample::place);
  if (++round_ < rounds_ && !NextPlaces().empty()) return;
  round_ = 0;
  ++axis_;
}

std::vector<Ending> AxisSearch::Endings() const {
  return IsOver() ? std::vector<Ending>{{point_}} : std::vector<Ending>{};
}

void AxisSearch::Transfer(SearchArchive* archive) {
  archive->Place("<Point>", &point_, space_);
  archive->Count("<Rounds>", &rounds_, INT32_MAX);
  archive->Count("<Axis>", &axis_, space_.Dim() - 1);
  archive->Count("<Round>", &round_, rounds_);
  archive->Field("<Offset>", &offset_);
  archive->Each("<Samples>", &samples_, [&](Sample* sample) {
    archive->Field("<P>", &sample->place);
    archive->Field("<V>", &sample->value);
    archive->Require(std::isfinite(sample->place) && sample->value > -HUGE_VAL, "<Samples>");
  });
  archive->Require(point_.IsFeasible() && (round_ == 0 || !samples_.empty()), "<Samples>");
}

}  // namespace kaldi::internal::swarm
