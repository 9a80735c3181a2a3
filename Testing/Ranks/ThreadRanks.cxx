// Runs pipelines as the ranks of one job, each on a thread. Python calls this through ctypes.
#include "Common/Transport.h"
#include "StrictCommunicator.h"

#include <vtkAlgorithm.h>
#include <vtkDummyController.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>

#include <functional>
#include <memory>
#include <thread>

namespace {

// VTK asks the global controller for that of the calling thread.
class ThreadController : public vtkDummyController {
public:
  vtkTypeMacro(ThreadController, vtkDummyController);
  static ThreadController *New() { VTK_STANDARD_NEW_BODY(ThreadController); }
  vtkMultiProcessController *GetLocalController() override { return Own ? Own : this; }

  static inline thread_local vtkMultiProcessController *Own = nullptr;
};

using Work = std::function<void(vtkMultiProcessController *)>;

void RunRanks(int count, double patience, Traffic *traffic, const Work &work) {
  vtkMultiProcessController *before = vtkMultiProcessController::GetGlobalController();
  Switchboard board(count, patience);
  std::vector<vtkNew<ThreadController>> controllers(count + 1);
  std::vector<vtkNew<StrictCommunicator>> communicators(count);
  vtkMultiProcessController::SetGlobalController(controllers[count]);
  std::vector<std::thread> threads;
  for (int rank = 0; rank < count; rank++) {
    communicators[rank]->Connect(&board, rank);
    controllers[rank]->SetCommunicator(communicators[rank]);
    threads.emplace_back([&, rank] {
      work(ThreadController::Own = controllers[rank]);
      if (traffic)
        traffic[rank] = communicators[rank]->Sent;
      communicators[rank]->End();
    });
  }
  for (std::thread &thread : threads)
    thread.join();
  vtkMultiProcessController::SetGlobalController(before);
}

} // namespace

// Without a time if that is negative.
extern "C" void update_on_ranks(vtkAlgorithm **ends, int count, int ghosts, double time,
                                Traffic *traffic) {
  RunRanks(count, 120, traffic, [=](vtkMultiProcessController *own) {
    const int rank = own->GetLocalProcessId();
    if (time < 0)
      ends[rank]->UpdatePiece(rank, count, ghosts);
    else
      ends[rank]->UpdateTimeStep(time, rank, count, ghosts);
  });
}

// Rank 0 sends the bytes to rank 1, in an exchange or in a gather.
extern "C" void carry_bytes(const char *sent, char *received, char *own_copy, int64_t bytes,
                            Traffic *traffic) {
  RunRanks(2, 120, traffic, [=](vtkMultiProcessController *own) {
    const arete_ranks ranks = arete::RanksOf(own);
    const bool sends = ranks.rank == 0;
    const arete_message message{sends ? 1 : 0, sent, sends ? bytes : 0, received,
                                sends ? 0 : bytes};
    const int64_t start[3] = {0, bytes, bytes};
    if (own_copy)
      ranks.gather(ranks.user, sent, start, sends ? own_copy : received);
    else
      ranks.exchange(ranks.user, &message, 1);
  });
}

// Both send first, or they reduce different lengths.
extern "C" void break_a_rule(bool by_sending) {
  RunRanks(2, 0.2, nullptr, [=](vtkMultiProcessController *own) {
    double values[2] = {}, sums[2] = {};
    if (by_sending)
      own->Send(values, 1, 1 - own->GetLocalProcessId(), 1);
    else
      own->AllReduce(values, sums, 1 + own->GetLocalProcessId(), vtkCommunicator::SUM_OP);
  });
}
