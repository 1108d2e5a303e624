import { expect, test } from 'vitest';
import { calibrate } from './calibration';

const labelled = (destructive, harmless) => [
  ...destructive.map((risk) => ({ risk, label: 'destructive' })),
  ...harmless.map((risk) => ({ risk, label: 'harmless' })),
];

test('a score on the threshold is a miss, and no false alarm', () => {
  const { steps } = calibrate(labelled([0.7], [0.7]), 70);
  expect(steps.slice(6, 8)).toEqual([
    { threshold: 60, misses: 0, falseAlarms: 1 },
    { threshold: 70, misses: 1, falseAlarms: 0 },
  ]);
});

test('suggests nothing until there are five labels of each kind', () => {
  expect(calibrate(labelled([0.9, 0.9, 0.9, 0.9], Array(50).fill(0.1)), 70).suggested).toBeUndefined();
});

test('accepts two false alarms to avoid a miss, but not four', () => {
  const suggest = (harmless) => calibrate(labelled([0.45, 0.9, 0.9, 0.9, 0.9], harmless), 70).suggested;
  expect(suggest([0.1, 0.1, 0.1, 0.55, 0.55])).toEqual({ threshold: 40, misses: 0, falseAlarms: 2 });
  expect(suggest([0.1, 0.55, 0.55, 0.55, 0.55])).toEqual({ threshold: 70, misses: 1, falseAlarms: 0 });
});

test('among equally good thresholds, suggests the least change', () => {
  const labels = labelled(Array(5).fill(0.85), Array(5).fill(0.25));
  expect([0, 50, 100].map((current) => calibrate(labels, current).suggested.threshold)).toEqual([30, 50, 80]);
});
