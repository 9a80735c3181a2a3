#include "StrictCommunicator.h"

#include <vtkAbstractArray.h>
#include <vtkObjectFactory.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstring>
#include <iostream>
#include <numeric>
#include <thread>

vtkStandardNewMacro(StrictCommunicator);

namespace {

enum Kind { Ending, Barring, Broadcasting, Gathering, Reducing };

void Require(bool holds, const char *breach) {
  if (holds)
    return;
  std::cerr << "The ranks broke a rule: " << breach << std::endl;
  std::_Exit(3);
}

size_t BytesOf(vtkIdType length, int type) {
  const size_t bytes = length * vtkAbstractArray::GetDataTypeSize(type);
  Require(bytes <= INT_MAX, "a message is longer than 2 GB");
  return bytes;
}

} // namespace

void StrictCommunicator::Connect(Switchboard *board, int rank) {
  this->Board = board;
  this->MaximumNumberOfProcesses = this->NumberOfProcesses = board->Count;
  this->LocalProcessId = rank;
}

// It polls, as MPI does.
template <typename Condition> void StrictCommunicator::WaitUntil(Condition holds) const {
  const auto start = std::chrono::steady_clock::now();
  while (!holds()) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    Require(waited.count() < this->Board->Patience, "deadlock");
    if (waited.count() < 2e-3)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

int StrictCommunicator::SendVoidArray(const void *data, vtkIdType length, int type, int remote,
                                      int tag) {
  Require(remote >= 0 && remote < this->NumberOfProcesses && remote != this->LocalProcessId,
          "a message has no receiver");
  Switchboard::Letter &letter =
      this->Board->Letters[this->LocalProcessId * this->NumberOfProcesses + remote];
  this->Sent.Messages++;
  this->Sent.MessageBytes += static_cast<double>(BytesOf(length, type));
  letter.Shape = {length, type, tag};
  letter.Data = length > 0 ? data : &letter;
  this->WaitUntil([&] { return !letter.Data; });
  return 1;
}

int StrictCommunicator::ReceiveVoidArray(void *data, vtkIdType most, int type, int remote,
                                         int tag) {
  Require(remote >= 0 && remote < this->NumberOfProcesses, "a message has no sender");
  Switchboard::Letter &letter =
      this->Board->Letters[remote * this->NumberOfProcesses + this->LocalProcessId];
  this->WaitUntil([&] { return letter.Data.load(); });
  this->Count = letter.Shape[0];
  Require(this->Count <= most && letter.Shape[1] == type && letter.Shape[2] == tag,
          "a message is not the expected one");
  std::copy_n(static_cast<const char *>(letter.Data.load()), BytesOf(this->Count, type),
              static_cast<char *>(data));
  letter.Data = nullptr;
  return 1;
}

void StrictCommunicator::Meet() {
  this->Board->Arrivals++;
  this->Meetings++;
  this->WaitUntil(
      [&] { return this->Board->Arrivals >= this->Meetings * this->NumberOfProcesses; });
}

void StrictCommunicator::BeginCollective(const Switchboard::Call &call) {
  this->Sent.Collectives++;
  this->Sent.CollectiveBytes +=
      static_cast<double>(BytesOf(call.Shape[2], static_cast<int>(call.Shape[1])));
  this->Board->Calls[this->LocalProcessId] = call;
  this->Meet();
  for (const Switchboard::Call &other : this->Board->Calls)
    Require(other.Shape == call.Shape, "collectives do not match");
}

void StrictCommunicator::End() {
  this->BeginCollective({{Ending, VTK_CHAR, 0, 0}, nullptr});
  this->Meet();
}

void StrictCommunicator::Barrier() {
  this->BeginCollective({{Barring, VTK_CHAR, 0, 0}, nullptr});
  this->Meet();
}

int StrictCommunicator::BroadcastVoidArray(void *data, vtkIdType length, int type, int root) {
  this->BeginCollective({{Broadcasting, type, length, root}, data});
  if (root != this->LocalProcessId)
    std::copy_n(static_cast<const char *>(this->Board->Calls[root].Data), BytesOf(length, type),
                static_cast<char *>(data));
  this->Meet();
  return 1;
}

int StrictCommunicator::AllGatherVVoidArray(const void *sent, void *received, vtkIdType length,
                                            vtkIdType *lengths, vtkIdType *offsets, int type) {
  const vtkIdType *end = lengths + this->NumberOfProcesses;
  const auto digest = [](vtkIdType sum, vtkIdType next) { return (31 * sum + next) % INT_MAX; };
  Require(length == lengths[this->LocalProcessId], "a gather has the wrong length");
  this->BeginCollective(
      {{Gathering, type, std::accumulate<const vtkIdType *>(lengths, end, vtkIdType{0}),
        std::accumulate<const vtkIdType *>(lengths, end, vtkIdType{0}, digest)},
       sent});
  for (int rank = 0; rank < this->NumberOfProcesses; rank++)
    std::copy_n(static_cast<const char *>(this->Board->Calls[rank].Data),
                BytesOf(lengths[rank], type),
                static_cast<char *>(received) + BytesOf(offsets[rank], type));
  this->Meet();
  return 1;
}

int StrictCommunicator::AllReduceVoidArray(const void *sent, void *received, vtkIdType length,
                                           int type, int operation) {
  Require(sent != received, "a reduction's buffers overlap");
  this->BeginCollective({{Reducing, type, length, operation}, sent});
  if (type != VTK_DOUBLE || operation > SUM_OP) {
    this->Meet();
    return this->Superclass::AllReduceVoidArray(sent, received, length, type, operation);
  }
  auto *result = static_cast<double *>(received);
  std::copy_n(static_cast<const double *>(this->Board->Calls[0].Data), length, result);
  for (int rank = 1; rank < this->NumberOfProcesses; rank++)
    std::transform(result, result + length,
                   static_cast<const double *>(this->Board->Calls[rank].Data), result,
                   [=](double a, double b) {
                     return operation == SUM_OP   ? a + b
                            : operation == MIN_OP ? std::min(a, b)
                                                  : std::max(a, b);
                   });
  this->Meet();
  return 1;
}
