#include "backend/team_launch.hpp"

#include <ucontext.h>

#include <memory>
#include <vector>

namespace karyon::detail {
namespace {

constexpr std::size_t stack_bytes = std::size_t{64} << 10;

/// Where a coroutine, or the scheduler, goes on.
struct Place {
  ucontext_t context{};
  void* frame[5] = {};
  bool has_frame = false;
};

#ifdef __x86_64__
// swapcontext makes a system call each time, so a context serves only to enter a new stack.
[[gnu::noinline, gnu::no_sanitize_address]] void jump_to(Place& to) {
  if (!to.has_frame) setcontext(&to.context);
  __builtin_longjmp(to.frame, 1);
}

[[gnu::noinline, gnu::no_sanitize_address]] void switch_between(Place& from, Place& to) {
  from.has_frame = true;
  if (__builtin_setjmp(from.frame) == 0) jump_to(to);
}
#else
void switch_between(Place& from, Place& to) { swapcontext(&from.context, &to.context); }
#endif

void run_threads_of_one_rank();

struct Coroutine {
  Place place;
  std::unique_ptr<char[]> stack{new char[stack_bytes]};
  bool finished = false;
  int scanned = 0;

  [[gnu::noinline]] Coroutine() {
    getcontext(&place.context);
    place.context.uc_stack = {stack.get(), 0, stack_bytes};
    makecontext(&place.context, run_threads_of_one_rank, 0);
  }
};

/// The team that this host thread is running.
struct Scheduler {
  Place place;
  std::vector<std::unique_ptr<Coroutine>> threads;
  std::function<void(int)> body;
  int current = 0;
};

thread_local Scheduler scheduler;

void run_threads_of_one_rank() {
  const int rank = scheduler.current;
  Coroutine& self = *scheduler.threads[rank];
  while (true) {
    self.finished = false;
    scheduler.body(rank);
    self.finished = true;
    switch_between(self.place, scheduler.place);
  }
}

/// Runs every thread up to its next barrier, and returns how many have finished.
int run_phase(int team_size, bool backwards) {
  int finished = 0;
  for (int turn = 0; turn < team_size; ++turn) {
    scheduler.current = backwards ? team_size - 1 - turn : turn;
    Coroutine& thread = *scheduler.threads[scheduler.current];
    switch_between(scheduler.place, thread.place);
    finished += thread.finished ? 1 : 0;
  }
  return finished;
}

}  // namespace

void Team::team_barrier() const {
  switch_between(scheduler.threads[scheduler.current]->place, scheduler.place);
}

int Team::team_scan(int value) const {
  scheduler.threads[team_rank_]->scanned = value;
  team_barrier();
  int sum = 0;
  for (int rank = 0; rank < team_rank_; ++rank) sum += scheduler.threads[rank]->scanned;
  team_barrier();
  return sum;
}

bool on_device(Executor /*exec*/) { return true; }

void simulate_teams(Executor exec, const char* label, LaunchShape shape,
                    const std::function<void(const Team&)>& kernel) {
  const Index teams = shape.teams;
  const int team_size = shape.team_size;
  if (team_size > 1024) Kokkos::abort("no GPU has such a team");
  Kokkos::parallel_for(label, range_policy(device_space(exec), teams), [&](Index index) {
    std::vector<unsigned char> scratch(shape.scratch_bytes, 0xff);
    scheduler.body = [&](int rank) {
      kernel(
          Team(static_cast<int>(index), static_cast<int>(teams), rank, team_size, scratch.data()));
    };
    while (std::ssize(scheduler.threads) < team_size)
      scheduler.threads.push_back(std::make_unique<Coroutine>());
    // Every other team runs its threads backwards, so that a missing barrier shows either way.
    int finished = 0;
    while (finished == 0) finished = run_phase(team_size, index % 2 != 0);
    if (finished < team_size) Kokkos::abort("only some threads of a team reached a barrier");
  });
}

}  // namespace karyon::detail
