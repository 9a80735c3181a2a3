// The medial axis of a scan (input array 0), a volume, a flat shape or a closed surface.
#ifndef vtkAreteMedialAxis_h
#define vtkAreteMedialAxis_h

#include "Intake/vtkAreteDataAlgorithm.h"

struct arete_medial_axis_options;
namespace arete {
struct Shape;
}

class VTKARETEFILTERS_EXPORT vtkAreteMedialAxis : public vtkAreteDataAlgorithm {
public:
  static vtkAreteMedialAxis *New();
  vtkTypeMacro(vtkAreteMedialAxis, vtkAreteDataAlgorithm);

  vtkSetMacro(Threshold, double);
  vtkSetMacro(UpperThreshold, double);
  vtkSetMacro(Resolution, int);
  vtkSetMacro(OpenBorder, bool);
  vtkSetMacro(MinimumVolume, double);
  vtkSetMacro(Dimension, int);
  vtkSetMacro(Pruning, double);
  vtkSetMacro(ComputeClassification, bool);

protected:
  vtkAreteMedialAxis();
  bool OutputsItsGrid() const override { return this->ComputeClassification; }
  vtkSmartPointer<vtkImageData> FindGrid(arete::Run &run) override;
  void Execute(arete::Run &run) override;

private:
  arete::Shape TakeShape(arete::Run &run) const;
  arete_medial_axis_options Options(const arete::Run &run) const;
  void FindAxis(arete::Run &run, const arete::Shape &shape);

  double Threshold;
  double UpperThreshold;
  int Resolution = 0;
  bool OpenBorder = false;
  double MinimumVolume = 0;
  int Dimension = 0;
  double Pruning = 1;
  bool ComputeClassification = false;
};

#endif
