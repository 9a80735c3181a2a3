// What the filters that solve equations share: when to stop, and when to look at the residual.
#ifndef vtkAreteSolver_h
#define vtkAreteSolver_h

#include "Intake/vtkAreteDataAlgorithm.h"

class vtkFieldData;
class vtkTable;
struct arete_convergence;
struct arete_solver_options;

class VTKARETEFILTERS_EXPORT vtkAreteSolver : public vtkAreteDataAlgorithm {
public:
  vtkTypeMacro(vtkAreteSolver, vtkAreteDataAlgorithm);

  vtkSetMacro(Tolerance, double);
  vtkSetMacro(MaximumIterations, int);
  vtkSetMacro(ResidualCheck, int);
  vtkSetMacro(CheckInterval, int);
  vtkSetVector2Macro(CheckIntervalRange, int);
  vtkSetMacro(SkipFirstHalf, bool);

protected:
  explicit vtkAreteSolver(double tolerance) : Tolerance(tolerance) {}

  void ApplyTo(arete_solver_options &options) const;
  // Takes the history over, and remembers the iterations for the next solve.
  void Report(arete_convergence &convergence, vtkFieldData *fields, vtkTable *history);

private:
  double Tolerance;
  int MaximumIterations = 1000;
  int ResidualCheck = 0;
  int CheckInterval = 10;
  int CheckIntervalRange[2] = {5, 50};
  bool SkipFirstHalf = false;
  int PreviousIterations = 0;
};

#endif
