"""DICOM: headers give slices, slices form series and phases, and a phase's pixels become a CT."""
