#include "bin/support/swarm-plan.h"

#include "base/number-text.h"
#include "bin/support/checkpoints.h"
#include "bin/support/output-names.h"
#include "util/streams/filenames.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

void CheckOutputsOf(const SwarmPlan& plan) {
  if (Extension(plan.history).format != "svg") CheckCsvName("--history", plan.history);
  CheckSvgName("--curve", plan.curve);
  const std::string& checkpoint = plan.search.checkpoint.path;
  CheckPrintsOnce({plan.history, plan.curve, checkpoint}, plan.json);
  if (!checkpoint.empty() && ClassifyWxfilename(checkpoint) != kFileOutput)
    CUMATRIX_THROW << "--checkpoint must name a file, not " << Quoted(checkpoint);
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

  options->Register("particles", &search.swarm.num_particles, "Particles in a swarm");
  options->Register("swarms", &search.swarm.num_swarms, "Independent swarms");
  options->Register("topology", &topology, "ring, global, von-neumann, random or hollow-ring");
  options->Register("informants", &search.swarm.num_informants,
                    "Neighbours in the random topology");
  options->Register("wall", &wall, "At a bound: damp, zero or reverse the velocity, or restart");
  options->Register("constriction", &search.swarm.constriction, "The factor of the whole velocity");
  options->Register("cognitive", &search.swarm.cognitive, "The pull to a particle's own best");
  options->Register("social", &search.swarm.social, "The pull to its neighbourhood's best");
  options->Register("velocity-cap", &search.swarm.velocity_cap,
                    "The largest step, as a share of the range");
  RegisterSeed(options, &seed, "The same seed gives the same run");

  options->Register(
      "iterations", &search.limits.iterations,
      "Stop after this many; by default 1,000, or none with --evaluations or --time-limit");
  options->Register("evaluations", &search.limits.evaluations, "Stop before passing this many");
  options->Register("time-limit", &search.limits.seconds, "Stop after about this many seconds");
  options->Register("target", &search.limits.target, "Stop when every swarm has a value this low");
  options->Register("stall-iterations", &search.limits.stall_iterations,
                    "Stop when no swarm has gained for this many; 0 is never");
  options->Register("stall-tolerance", &search.limits.stall_tolerance,
                    "A gain must be more than this");

  options->Register("double", &use_double, "With false, work in float, which is faster on a GPU");
  options->Register("use-gpu", &use_gpu,
                    "yes, no, optional or wait; no is the default with --command");
  options->Register("json", &json, "Print the result as JSON");
  options->Register("history", &history, "Write the best value of each iteration to this CSV file");
  options->Register("curve", &curve, "Plot it in this SVG file");
  options->Register("checkpoint", &search.checkpoint.path,
                    "Save the run to this file, and go on from it");
  options->Register("checkpoint-seconds", &search.checkpoint.seconds, "The time between saves");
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
  CheckNotNegative("checkpoint-seconds", search.checkpoint.seconds);
  SwarmOptions& swarm = search.swarm;
  swarm.topology = ParseSwarmTopology(topology);
  swarm.wall = ParseSwarmWall(wall);
  swarm.Check();
  if (options.WasSet("informants") && swarm.topology != SwarmTopology::kRandom)
    CUMATRIX_THROW << "--informants needs --topology=random";
  if (options.WasSet("iterations")) CheckAtLeast("iterations", search.limits.iterations, 0);
  search.limits.Check(swarm);
  CheckOutputsOf(*this);
  search.checkpoint.resume = ResumeOf(options, resume);
  SettleSeed(options, &seed, SavedSeed(search.checkpoint));
  search.seed = seed;
  if (!options.WasSet("double")) use_double = !IsSwarmSavedInFloat(search.checkpoint);
}

}  // namespace kaldi::tool
