#include "bin/support/swarm-plan.h"

#include "base/number-text.h"
#include "bin/support/checkpoints.h"
#include "bin/support/output-names.h"
#include "bin/support/ranks.h"
#include "bin/support/swarm-variables.h"
#include "util/streams/filenames.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr int32 kMostWorkers = 256;

void CheckOutputsOf(const SwarmPlan& plan) {
  if (Extension(plan.history).format != "svg") CheckCsvName("--history", plan.history);
  CheckSvgName("--curve", plan.curve);
  CheckSvgName("--plot", plan.plot);
  const std::string& checkpoint = plan.search.checkpoint.path;
  CheckPrintsOnce({plan.history, plan.curve, plan.plot, checkpoint}, plan.json);
  if (!checkpoint.empty() && ClassifyWxfilename(checkpoint) != kFileOutput)
    CUMATRIX_THROW << "--checkpoint must name a file, not " << Quoted(checkpoint);
}

/// Null if none was.
const char* FirstGiven(const ParseOptions& options, std::initializer_list<const char*> names) {
  const auto* found =
      std::ranges::find_if(names, [&](const char* name) { return options.WasSet(name); });
  return found == names.end() ? nullptr : *found;
}

}  // namespace

void SwarmPlan::Register(ParseOptions* options) {
  RegisterProblem(options);
  RegisterMethod(options);
  RegisterLimitsAndFiles(options);
  files.RegisterReading(options);
  for (const char* name :
       {"dim", "constraint-tolerance", "population", "iterations", "evaluations", "resume"})
    options->HideDefault(name);
}

void SwarmPlan::RegisterProblem(ParseOptions* options) {
  options->Register("formula", &formula,
                    "Minimise this formula of the variables and the data, such as "
                    "'sum((y - a * exp(b * x))^2)'");
  options->Register("function", &function_,
                    "Or minimise sphere, rosenbrock, rastrigin, ackley, griewank or schwefel");
  options->Register("command", &command,
                    "Or minimise this shell command, which reads a point on each line, and answers "
                    "each with a line: the value, and then any constraints that must be at most 0");
  options->Register("command-mode", &command_mode,
                    "keep: one process answers all; restart: one for each batch of points, whose "
                    "input ends; auto: keep, until it is silent for a second");
  options->Register("workers", &workers, "Copies of the command that answer side by side");
  options->Register("equalities", &equalities_,
                    "How many of the last numbers in the command's answer must be 0");
  options->Register("data", &data, "A table, whose columns the formulas use by name");
  options->Register("variables", &variables_,
                    "Their names and bounds, as in a=0:1,b=-5:5; with none they are the vector x");
  options->Register(
      "integers", &integers_,
      "The variables that take only whole numbers, as in a,b or x[0],x[3], or x for all");
  options->Register("constraints", &constraints, "Comparisons, such as 'a + b <= 1; a * b == 0.1'");
  options->Register(
      "constraint-tolerance", &tolerance_,
      "By how much a feasible point may miss each; by default 1e-9, or 1e-5 in float");
  options->Register("dim", &dim_, "Dimensions, if no list or file gives them");
  options->Register("lower", &lower_,
                    "Lower bounds: one number, a list such as 0,-5.5, or a file; a function has "
                    "its usual ones");
  options->Register("upper", &upper_, "Upper bounds, likewise");
  options->Register("shift", &shift_,
                    "Minimise f(rotation * (x - shift)), with a number, a list, a file or random");
  options->Register("rotation", &rotation_, "A file with a square matrix, or random");
  options->Register("problem-seed", &problem_seed_, "The seed of a random shift or rotation");
  options->Register("start", &start_, "Starting points: a file with one in each row, or a list");
}

void SwarmPlan::RegisterMethod(ParseOptions* options) {
  options->Register("method", &method_,
                    "auto, which combines several; cma; or swarm, which any option of a swarm or "
                    "of its iterations implies");
  options->Register("runs", &search.runs, "Runs of CMA-ES that go side by side");
  options->Register("population", &search.population,
                    "Points in each generation of CMA-ES; by default, restarts try many sizes");
  options->Register("particles", &swarm_.num_particles, "Particles in a swarm");
  options->Register("swarms", &swarm_.num_swarms, "Independent swarms");
  options->Register("topology", &topology_, "ring, global, von-neumann, random or hollow-ring");
  options->Register("informants", &swarm_.num_informants, "Neighbours in the random topology");
  options->Register("wall", &wall_, "At a bound: damp, zero or reverse the velocity, or restart");
  options->Register("constriction", &swarm_.constriction, "The factor of the whole velocity");
  options->Register("cognitive", &swarm_.cognitive, "The pull to a particle's own best");
  options->Register("social", &swarm_.social, "The pull to its neighbourhood's best");
  options->Register("velocity-cap", &swarm_.velocity_cap,
                    "The largest step, as a share of the range");
  RegisterSeed(options, &seed_, "The same seed gives the same run");
  options->Register("double", &use_double, "With false, work in float, which is faster on a GPU");
  options->Register("use-gpu", &use_gpu,
                    "yes, no, optional or wait; no is the default with --command");
}

void SwarmPlan::RegisterLimitsAndFiles(ParseOptions* options) {
  SwarmLimits& limits = search.limits;
  options->Register("evaluations", &limits.evaluations,
                    "Stop before passing this many; with no other limit, about 10,000 for each "
                    "variable");
  options->Register("iterations", &limits.iterations,
                    "Stop after this many; a swarm with no other limit makes 1,000");
  options->Register("time-limit", &limits.seconds, "Stop after about this many seconds");
  options->Register("target", &limits.target, "Stop at a value this low, in every swarm");
  options->Register("stall-iterations", &limits.stall_iterations,
                    "Stop when nothing has been gained for this many; 0 is never");
  options->Register("stall-tolerance", &limits.stall_tolerance, "A gain must be more than this");
  options->Register("json", &json, "Print the result as JSON");
  options->Register("history", &history, "Write how the best value fell to this CSV file");
  options->Register("curve", &curve, "Plot that in this SVG file");
  options->Register("plot", &plot, "Plot the data and the fitted formula in this SVG file");
  options->Register("checkpoint", &search.checkpoint.path,
                    "Save the run to this file, and go on from it");
  options->Register("checkpoint-seconds", &search.checkpoint.seconds, "The time between saves");
  options->Register("resume", &resume_,
                    "A run goes on from its checkpoint. With true it does so even if the "
                    "objective or its answers have changed, and with false it starts again");
}

void SwarmPlan::Settle(const ParseOptions& options, const Communicator& ranks) {
  SettleProblem(options);
  SettleMethod(options);
  CheckNotNegative("checkpoint-seconds", search.checkpoint.seconds);
  CheckOutputsOf(*this);
  search.checkpoint.resume = ResumeOf(options, resume_);
  search.ranks = ranks;
  SettleSeed(ranks, options, &seed_, search.checkpoint);
  search.seed = seed_;
  if (!options.WasSet("double")) use_double = !IsSwarmSavedInFloat(search.checkpoint);
}

void SwarmPlan::SettleProblem(const ParseOptions& options) {
  if (Trimmed(command).empty()) command.clear();
  if (Trimmed(formula).empty()) formula.clear();
  if (formula.empty() + function_.empty() + command.empty() != 2)
    CUMATRIX_THROW << "give either --function or --command or --formula";
  const std::string given = !formula.empty()  ? "--formula"
                            : command.empty() ? "--function"
                                              : "--command";
  if (const NamedVariables named(variables_); !named.lower.empty()) {
    if (const char* other = FirstGiven(options, {"lower", "upper"}))
      CUMATRIX_THROW << "--variables has the bounds already, so leave out --" << other;
    lower_ = named.lower;
    upper_ = named.upper;
  }
  if (function_.empty()) {
    if (lower_.empty() || upper_.empty())
      CUMATRIX_THROW << given
                     << " needs --lower and --upper, or bounds as in --variables=a=0:1,b=-5:5";
    if (!shift_.empty() || !rotation_.empty())
      CUMATRIX_THROW << "--shift and --rotation go with --function, not " << given;
  } else {
    const double bound = UsualBound(ParseSwarmFunction(function_));
    if (lower_.empty()) lower_ = NumberText(-bound);
    if (upper_.empty()) upper_ = NumberText(bound);
  }
  if (const char* name = FirstGiven(options, {"workers", "equalities"});
      name != nullptr && command.empty())
    CUMATRIX_THROW << "--" << name << " goes with --command, not " << given;
  if (!command.empty() && !options.WasSet("use-gpu")) use_gpu = "no";
  if (options.WasSet("dim")) CheckAtLeast("dim", dim_, 1);
  CheckAtLeast("equalities", equalities_, 0);
  if (workers < 1 || workers > kMostWorkers)
    CUMATRIX_THROW << "--workers must be from 1 to " << kMostWorkers << ", not " << workers;
  CheckChoice("command-mode", command_mode, {"auto", "keep", "restart"});
  has_tolerance_ = options.WasSet("constraint-tolerance");
}

void SwarmPlan::SettleMethod(const ParseOptions& options) {
  if (options.WasSet("method")) search.method = ParseMinimizeMethod(method_);
  if (options.WasSet("iterations")) CheckAtLeast("iterations", search.limits.iterations, 0);
  const char* of_swarm =
      FirstGiven(options, {"particles", "swarms", "topology", "informants", "wall", "constriction",
                           "cognitive", "social", "velocity-cap"});
  if (of_swarm == nullptr) return;
  if (search.method.value_or(MinimizeMethod::kSwarm) != MinimizeMethod::kSwarm)
    CUMATRIX_THROW << "--" << of_swarm << " goes with --method=swarm, not " << method_;
  swarm_.topology = ParseSwarmTopology(topology_);
  swarm_.wall = ParseSwarmWall(wall_);
  swarm_.Check();
  if (options.WasSet("informants") && swarm_.topology != SwarmTopology::kRandom)
    CUMATRIX_THROW << "--informants needs --topology=random";
  search.limits.Check(swarm_);
  search.swarm = swarm_;
}

}  // namespace kaldi::tool
