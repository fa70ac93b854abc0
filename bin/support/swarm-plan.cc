#include "bin/support/swarm-plan.h"

#include "base/number-text.h"
#include "bin/support/output-names.h"
#include "bin/support/swarm-files.h"
#include "util/streams/filenames.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

void CheckOutputsOf(const SwarmPlan& plan) {
  if (Extension(plan.history).format != "svg") CheckCsvName("--history", plan.history);
  CheckSvgName("--curve", plan.curve);
  CheckPrintsOnce({plan.history, plan.curve, plan.checkpoint}, plan.json);
  if (!plan.checkpoint.empty() && ClassifyWxfilename(plan.checkpoint) != kFileOutput)
    CUMATRIX_THROW << "--checkpoint must name a file, not " << Quoted(plan.checkpoint);
}

}  // namespace

void SwarmPlan::Register(ParseOptions* options) {
  options->Register("function", &function,
                    "Minimise sphere, rosenbrock, rastrigin, ackley, griewank or schwefel");
  options->Register("command", &command,
                    "Or minimise this shell command, which reads a point on each line and answers "
                    "each with a number on a line");
  options->Register("command-mode", &command_mode,
                    "keep: one process answers all; restart: one for each iteration, whose input "
                    "ends; auto: keep, until it is silent for a second");
  options->Register("dim", &dim, "Dimensions, if no list or file gives them");
  options->Register("lower", &lower,
                    "Lower bounds: one number, a list such as 0,-5.5, or a file; a function has "
                    "its usual ones");
  options->Register("upper", &upper, "Upper bounds, likewise");
  options->Register("shift", &shift,
                    "Minimise f(rotation * (x - shift)), with a number, a list, a file or random");
  options->Register("rotation", &rotation, "A file with a square matrix, or random");
  options->Register("problem-seed", &problem_seed, "The seed of a random shift or rotation");
  options->Register(
      "start", &start,
      "Starting points for the first particles: a file with one in each row, or a list");

  options->Register("particles", &swarm.num_particles, "Particles in a swarm");
  options->Register("swarms", &swarm.num_swarms, "Independent swarms");
  options->Register("topology", &topology, "ring, global, von-neumann, random or hollow-ring");
  options->Register("informants", &swarm.num_informants, "Neighbours in the random topology");
  options->Register("wall", &wall, "At a bound: damp, zero or reverse the velocity, or restart");
  options->Register("constriction", &swarm.constriction, "The factor of the whole velocity");
  options->Register("cognitive", &swarm.cognitive, "The pull to a particle's own best");
  options->Register("social", &swarm.social, "The pull to its neighbourhood's best");
  options->Register("velocity-cap", &swarm.velocity_cap,
                    "The largest step, as a share of the range");
  RegisterSeed(options, &swarm.seed, "The same seed gives the same run");

  options->Register(
      "iterations", &limits.iterations,
      "Stop after this many; by default 1,000, or none with --evaluations or --time-limit");
  options->Register("evaluations", &limits.evaluations, "Stop before passing this many");
  options->Register("time-limit", &limits.seconds, "Stop after about this many seconds");
  options->Register("target", &limits.target, "Stop when every swarm has a value this low");
  options->Register("stall-iterations", &limits.stall_iterations,
                    "Stop when no swarm has gained for this many; 0 is never");
  options->Register("stall-tolerance", &limits.stall_tolerance, "A gain must be more than this");

  options->Register("double", &use_double, "With false, work in float, which is faster on a GPU");
  options->Register("use-gpu", &use_gpu,
                    "yes, no, optional or wait; no is the default with --command");
  options->Register("json", &json, "Print the result as JSON");
  options->Register("history", &history, "Write the best value of each iteration to this CSV file");
  options->Register("curve", &curve, "Plot it in this SVG file");
  options->Register("checkpoint", &checkpoint, "Save the run to this file, and go on from it");
  options->Register("checkpoint-seconds", &checkpoint_seconds, "The time between saves");
  options->Register("resume", &resume,
                    "A run goes on from its checkpoint. With true it does so even if the "
                    "command or its answers have changed, and with false it starts again");
  files.RegisterReading(options);
  for (const char* name : {"dim", "iterations", "resume"}) options->HideDefault(name);
}

void SwarmPlan::Settle(const ParseOptions& options) {
  if (function.empty() == Trimmed(command).empty())
    CUMATRIX_THROW << "give either --function or --command";
  if (function.empty()) {
    if (lower.empty() || upper.empty()) CUMATRIX_THROW << "--command needs --lower and --upper";
    if (!shift.empty() || !rotation.empty())
      CUMATRIX_THROW << "--shift and --rotation go with --function, not --command";
    if (!options.WasSet("use-gpu")) use_gpu = "no";
  } else {
    const double bound = UsualBound(ParseSwarmFunction(function));
    if (lower.empty()) lower = NumberText(-bound);
    if (upper.empty()) upper = NumberText(bound);
  }
  if (options.WasSet("dim")) CheckAtLeast("dim", dim, 1);
  CheckChoice("command-mode", command_mode, {"auto", "keep", "restart"});
  CheckNotNegative("checkpoint-seconds", checkpoint_seconds);
  swarm.topology = ParseSwarmTopology(topology);
  swarm.wall = ParseSwarmWall(wall);
  swarm.Check();
  if (options.WasSet("informants") && swarm.topology != SwarmTopology::kRandom)
    CUMATRIX_THROW << "--informants needs --topology=random";
  if (options.WasSet("iterations")) CheckAtLeast("iterations", limits.iterations, 0);
  limits.Check(swarm);
  CheckOutputsOf(*this);
  SettleSeed(options, &swarm.seed, resume ? SavedSeed(checkpoint) : std::nullopt);
  if (resume && !options.WasSet("double")) use_double = !IsSavedInFloat(checkpoint);
}

template <class Real>
std::vector<RunSetting> SwarmPlan::SettingsOf(const SwarmProblem<Real>& problem) const {
  const auto fixed = [](const char* name, auto value) {
    return RunSetting{name, NumberText(value), false};
  };
  const auto digest = [](const Vector<Real>& row) {
    return DigestOf(SubMatrix<Real>(row.Data(), row.Dim() > 0 ? 1 : 0, row.Dim(), row.Dim()));
  };
  return {{"--function", function.empty() ? "''" : function, false},
          {"command", NumberText(DigestOf(command)), true},
          fixed("--dim", problem.lower.Dim()),
          fixed("lower-bounds", digest(problem.lower)),
          fixed("upper-bounds", digest(problem.upper)),
          fixed("shifts", digest(problem.shift)),
          fixed("rotations", DigestOf(problem.rotation)),
          fixed("starting-points", DigestOf(problem.start)),
          fixed("--particles", swarm.num_particles),
          fixed("--swarms", swarm.num_swarms),
          {"--topology", topology, false},
          fixed("--informants", swarm.num_informants),
          {"--wall", wall, false},
          fixed("--constriction", swarm.constriction),
          fixed("--cognitive", swarm.cognitive),
          fixed("--social", swarm.social),
          fixed("--velocity-cap", swarm.velocity_cap),
          fixed("--seed", swarm.seed)};
}
template std::vector<RunSetting> SwarmPlan::SettingsOf(const SwarmProblem<float>&) const;
template std::vector<RunSetting> SwarmPlan::SettingsOf(const SwarmProblem<double>&) const;

}  // namespace kaldi::tool
