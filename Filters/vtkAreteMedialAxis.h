// The medial axis of an image (input array 0) or of the inside of a closed surface.
#ifndef vtkAreteMedialAxis_h
#define vtkAreteMedialAxis_h

#include "vtkAreteAlgorithm.h"

class vtkDataSet;

class VTKARETEFILTERS_EXPORT vtkAreteMedialAxis : public vtkAreteAlgorithm {
public:
  static vtkAreteMedialAxis *New();
  vtkTypeMacro(vtkAreteMedialAxis, vtkAreteAlgorithm);

  vtkSetMacro(Threshold, double);
  vtkSetMacro(UpperThreshold, double);
  vtkSetMacro(Resolution, int);
  vtkSetMacro(Dimension, int);
  vtkSetMacro(Pruning, double);
  vtkSetMacro(ComputeClassification, bool);

protected:
  vtkAreteMedialAxis();
  bool CopiesInputGrid() const override { return this->ComputeClassification; }
  void Execute(arete::Run &run) override;

private:
  void FindAxis(arete::Run &run, vtkDataSet *input);

  double Threshold = 0.5;
  double UpperThreshold = 1e300;
  int Resolution = 128;
  int Dimension = 0;
  double Pruning = 1;
  bool ComputeClassification = false;
};

#endif
