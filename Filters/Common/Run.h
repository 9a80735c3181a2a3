// One execution of a filter: its inputs and outputs, and the way from a kernel's status to VTK.
#ifndef Arete_Run_h
#define Arete_Run_h

#include "Common/Team.h"

#include <vtkDataObject.h>
#include <vtkInformationVector.h>
#include <vtkSmartPointer.h>

#include <cstring>
#include <map>
#include <stdexcept>

namespace arete {

// Becomes the filter's one error message. Says the cause, then the remedy.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Stopped {};

// Every rank has it, so none may communicate again.
struct SharedFailure {
  arete_status Status;
};

// What a property says of an array.
struct ArrayChoice {
  std::string Name;
  bool OnCells = false;

  bool IsSet() const { return !this->Name.empty(); }
};

struct Run {
  vtkSmartPointer<vtkDataObject> Input;
  vtkSmartPointer<vtkDataObject> Other; // of a second input port, if that is connected
  std::map<int, ArrayChoice> Arrays;    // by the index of SetInputArrayToProcess
  vtkInformationVector *Outputs = nullptr;
  arete_execution Execution{};
  arete_status Status{};
  Team Ranks;
  std::string Warnings; // the glue's own, one a line
  std::string Error;    // the glue's own, at any length

  void Warn(const std::string &text) { this->Warnings += text.empty() ? text : text + "\n"; }

  template <typename Data> Data *Output(int port) const {
    return Data::SafeDownCast(vtkDataObject::GetData(this->Outputs, port));
  }
};

inline void Check(const arete_status &status) {
  if (status.shared)
    throw SharedFailure{status};
  if (status.code == ARETE_STOPPED)
    throw Stopped();
  if (status.code != ARETE_OK)
    throw UserError(status.error);
}

// A kernel's result. Frees whatever VTK has not taken over.
template <typename Result, void (*Free)(Result *)> struct Owned : Result {
  Owned() { std::memset(static_cast<Result *>(this), 0, sizeof(Result)); }
  ~Owned() { Free(this); }
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
};

} // namespace arete

#endif
