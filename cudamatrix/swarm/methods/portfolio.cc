#include "cudamatrix/swarm/methods/portfolio.h"

#include "cudamatrix/swarm/methods/axis-search.h"
#include "cudamatrix/swarm/methods/polish.h"
#include "cudamatrix/swarm/methods/starts.h"
#include "cudamatrix/swarm/methods/swarm-attempt.h"

namespace kaldi::internal::swarm {
namespace {

// The numbers in this file were tuned on BBOB's instances 1 to 3.
constexpr int32 kSurveyPoints = 12;
constexpr double kFirstDeviation = 0.11;  ///< As a share of each range.
/// A population grows only while a generation has fewer coordinates than this.
constexpr int64 kMostGrownCoordinates = int64{1} << 25;

double PowerOf(double base, double exponent) {
  return portable::Exp(exponent * portable::Log(base));
}

}  // namespace

Portfolio::Portfolio(Ledger* ledger, const PortfolioOptions& options)
    : ledger_(*ledger),
      landscape_(ledger->Problem()),
      space_(ledger->Variables()),
      options_(options),
      starts_(landscape_.Starts()) {}

void Portfolio::Advance() {
  if (state_.attempts == 0) {
    Survey();
  } else {
    attempt_->Advance(&ledger_);
    if (attempt_->IsOver()) End();
  }
  ledger_.EndIteration();
  ledger_.Commit();
}

void Portfolio::Survey() {
  RandStream random(options_.seed, 0, 0);
  std::vector<Numbers> points = starts_;
  points.push_back(StartInMiddle(space_, 0.1, &random));
  while (points.size() < kSurveyPoints && space_.Dim() > 0)
    points.push_back(StartAnywhere(space_, &random));
  std::vector<Point> found = ledger_.Evaluate(std::move(points));
  state_.attempts = 1;
  if (space_.Dim() == 0) return state_.consensus.Add(space_, {ledger_.Best(), true}, true);
  if (ShareOf(kDescent) == 0) return Begin(NextKind());
  // The best of the caller's starts, or else the middle. Where a model's terms can swap places,
  // the middle of the bounds is the only hint of their order.
  found.resize(std::max<size_t>(starts_.size(), 1));
  const Point& first = *std::ranges::min_element(found, &Point::Beats);
  Begin(kDescent);
  state_.best_before = {};
  if (first.IsFinite()) attempt_ = std::make_unique<Polish>(landscape_, first, HUGE_VAL);
}

double Portfolio::ShareOf(Kind kind) const {
  if (kind == kLargeCma) return options_.population == 0 ? 1 : 0;
  if (kind == kSmallCma) return options_.is_cma_alone ? 1 : 0.45;
  if (options_.is_cma_alone) return 0;
  const bool has_structure = landscape_.IsSumOfSquares() || landscape_.NumConstraints() > 0;
  const double thrift = 1 / Polish::CostOfEvaluation(landscape_);
  switch (kind) {
    case kDescent:
      return !Polish::Suits(landscape_) ? 0 : thrift * (has_structure ? 1 : 0.35);
    case kAxes:
      return ledger_.Best().IsFeasible() ? 0.05 : 0;
    case kHop:
      return !ledger_.Best().IsFinite() ? 0 : thrift * (space_.NumIntegers() > 0 ? 0.5 : 0.08);
    default:
      return 0.02;
  }
}

Portfolio::Kind Portfolio::NextKind() const {
  // What each is charged before it starts, for each dimension, which sets the first order.
  constexpr std::array<double, kKinds> kHandicaps{0, 0, 10, 100, 20, 50};
  Kind next = kSmallCma;
  double earliest = HUGE_VAL;
  for (int k = 0; k < kKinds; ++k) {
    const Account& account = state_.accounts[k];
    const double share = ShareOf(static_cast<Kind>(k)) * (1 + 3 * account.credit);
    const double due = (account.spent + kHandicaps[k] * space_.Dim()) / share;
    if (share == 0 || due >= earliest) continue;
    earliest = due;
    next = static_cast<Kind>(k);
  }
  return next;
}

void Portfolio::Begin(Kind kind) {
  RandStream random(options_.seed, state_.attempts, 0);
  attempt_ = NewAttempt(kind, &random);
  ++state_.attempts;
  state_.kind = kind;
  state_.first_evaluation = ledger_.NumEvaluations();
  state_.best_before = ledger_.Best();
  state_.is_polishing = state_.had_converged = false;
}

std::unique_ptr<Attempt> Portfolio::NewAttempt(Kind kind, RandStream* random) const {
  const Point& best = ledger_.Best();
  const auto polish = [&](Numbers x) {
    return std::make_unique<Polish>(landscape_, Point{std::move(x)}, best.FeasibleValue());
  };
  switch (kind) {
    case kDescent:
      return polish(StartAnywhere(space_, random));
    case kHop:
      return polish(StartNear(space_, best.x, random));
    case kAxes: {
      const int64 rounds = 10 * std::min<int64>(1 + state_.accounts[kAxes].attempts, 8);
      return std::make_unique<AxisSearch>(space_, best, rounds, DrawShare(random));
    }
    case kFlight:
      return std::make_unique<SwarmAttempt>(space_, StreamKey(~options_.seed, state_.attempts));
    default:
      return NewWave(kind, random);
  }
}

// Large and small populations take turns, as in Hansen's BIPOP (2009).
std::unique_ptr<Attempt> Portfolio::NewWave(Kind kind, RandStream* random) const {
  const double usual = CmaWave::UsualPopulation(space_.Dim());
  const int64 fitting = kMostGrownCoordinates / space_.Dim() / options_.runs;
  const double most =
      std::clamp<double>(static_cast<double>(fitting), usual, CmaWave::kMostPopulation);
  const auto larger = static_cast<double>(state_.accounts[kLargeCma].attempts);
  const double large = std::min(most, usual * 4.5 * PowerOf(2.2, larger));
  const bool is_first = kind == kSmallCma && state_.accounts[kSmallCma].attempts == 0;
  double population = large, deviation = kFirstDeviation;
  if (is_first || options_.population > 0) {
    population = options_.population > 0 ? options_.population : usual;
  } else if (kind == kSmallCma) {
    const double share = DrawShare(random);
    population = usual * PowerOf(std::max(1.0, large / usual / 4), share * share);
    deviation *= PowerOf(0.01, DrawShare(random));
  }
  std::vector<Numbers> means;
  for (int32 run = 0; run < options_.runs; ++run) {
    const bool is_given = is_first && run < std::ssize(starts_);
    means.push_back(is_given ? starts_[run] : StartInMiddle(space_, 0.8, random));
  }
  CmaPlan plan{static_cast<int32>(population), StreamKey(~options_.seed, state_.attempts),
               ledger_.Best().FeasibleValue()};
  // A run that crawls must leave the other methods their turn.
  if (const double n = space_.Dim() + 3; !options_.is_cma_alone)
    plan.most_generations = 100 + 50 * n * n / std::sqrt(population);
  return std::make_unique<CmaWave>(landscape_, plan, means, deviation);
}

bool Portfolio::IsWorthPolishing(const Ending& ending) const {
  if (state_.is_polishing || state_.kind == kDescent || state_.kind == kHop) return false;
  if (ShareOf(kDescent) == 0 || !ending.point.IsFinite()) return false;
  return state_.kind == kFlight || landscape_.NumConstraints() > 0 ||
         ending.point.Beats(state_.best_before);
}

void Portfolio::End() {
  std::vector<Ending> endings = attempt_->Endings();
  const auto lowest = std::ranges::min_element(endings, &Point::Beats, &Ending::point);
  lowest->has_converged |= state_.had_converged;
  const bool goes_on = IsWorthPolishing(*lowest);
  for (const Ending& ending : endings) {
    if (!goes_on || &ending != &*lowest) Count(ending, &state_.consensus);
  }
  if (goes_on) {
    attempt_ =
        std::make_unique<Polish>(landscape_, lowest->point, state_.best_before.FeasibleValue());
    state_.is_polishing = true;
    state_.had_converged = lowest->has_converged;
    return;
  }
  const Point &best = ledger_.Best(), &before = state_.best_before;
  const bool has_gained = best.Beats(before) && !Agree(space_, best, before);
  const bool is_wave = state_.kind == kSmallCma || state_.kind == kLargeCma;
  Account& account = state_.accounts[state_.kind];
  ++account.attempts;
  account.spent += static_cast<double>(ledger_.NumEvaluations() - state_.first_evaluation + 1) /
                   (is_wave ? options_.runs : 1);
  if (has_gained) {
    for (Account& each : state_.accounts) each.credit *= 0.5;
    account.credit = 1;
  } else {
    account.credit *= 0.8;
  }
  Begin(NextKind());
}

// The ledger has passed over any point that beats its best, as no better.
void Portfolio::Count(const Ending& ending, Consensus* consensus) const {
  const Point& best = ledger_.Best();
  if (consensus->point.Beats(best)) consensus->point = best;
  consensus->Add(space_, ending.point.Beats(best) ? Ending{best, ending.has_converged} : ending,
                 state_.kind != kAxes && state_.kind != kHop);
}

void Portfolio::StartOver(const Point& best) {
  starts_.insert(starts_.begin(), best.x);
  ledger_.StartOver(best);
  state_ = {};
  attempt_.reset();
}

Consensus Portfolio::Verdict() const {
  Consensus verdict = state_.consensus;
  if (verdict.point.Beats(ledger_.Best())) verdict.point = ledger_.Best();
  for (const Ending& ending : attempt_ ? attempt_->Endings() : std::vector<Ending>())
    Count(ending, &verdict);
  if (!Agree(space_, verdict.point, ledger_.Best())) verdict = {{}, verdict.starts};
  return verdict;
}

void Portfolio::Transfer(SearchArchive* archive) {
  archive->Count("<Attempts>", &state_.attempts);
  if (state_.attempts == 0) {
    return archive->Each("<Starts>", &starts_, [&](Numbers* x) {
      Point start{*x};
      archive->Place("<Start>", &start, space_);
      archive->Require(std::ssize(start.x) == space_.Dim(), "<Start>");
      *x = std::move(start.x);
    });
  }
  for (Account& account : state_.accounts) {
    archive->Count("<Attempts>", &account.attempts);
    archive->Field("<Spent>", &account.spent);
    archive->Field("<Credit>", &account.credit);
  }
  state_.consensus.Transfer(archive, space_);
  if (space_.Dim() == 0) return;
  archive->Count("<Kind>", &state_.kind, kKinds - 1);
  archive->Count("<FirstEvaluation>", &state_.first_evaluation);
  archive->Place("<BestBefore>", &state_.best_before, space_);
  archive->Field("<IsPolishing>", &state_.is_polishing);
  archive->Field("<HadConverged>", &state_.had_converged);
  if (archive->IsReading()) attempt_ = BlankAttempt();
  attempt_->Transfer(archive);
}

std::unique_ptr<Attempt> Portfolio::BlankAttempt() const {
  const Kind kind = state_.is_polishing ? kDescent : state_.kind;
  if (kind == kDescent || kind == kHop) return std::make_unique<Polish>(landscape_, Point(), 0);
  if (kind == kAxes) return std::make_unique<AxisSearch>(space_, Point(), 0, 0);
  if (kind == kFlight) return std::make_unique<SwarmAttempt>(space_, 0);
  return std::make_unique<CmaWave>(landscape_);
}

}  // namespace kaldi::internal::swarm
