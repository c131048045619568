//! The limited-memory BFGS estimate of an inverse Hessian.

use std::collections::VecDeque;

use super::hessian::Preconditioner;
use crate::kernel::vector::{add_scaled, dot};

/// The steps that are remembered. More hardly shorten a descent.
pub(super) const MEMORY: usize = 5;

#[derive(Default)]
pub(super) struct History(VecDeque<Secant>);

struct Secant {
    step: Vec<f64>,
    /// The change in the gradient over the step.
    change: Vec<f64>,
    /// The product of the two.
    curvature: f64,
}

impl History {
    pub fn push(&mut self, step: Vec<f64>, change: Vec<f64>) {
        let curvature = dot(&step, &change);
        // The objective is convex, so only rounding fails this.
        if curvature > 0.0 && curvature.is_normal() {
            self.0.truncate(MEMORY - 1);
            self.0.push_front(Secant { step, change, curvature });
        }
    }

    /// The step to the estimated minimum, by the two-loop recursion.
    pub fn step(&self, gradient: &[f64], preconditioner: &Preconditioner) -> Vec<f64> {
        let mut step: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut parts = Vec::new();
        for secant in &self.0 {
            let part = dot(&secant.step, &step) / secant.curvature;
            add_scaled(&mut step, -part, &secant.change);
            parts.push(part);
        }
        preconditioner.apply(&mut step);
        if let Some(Secant { change, curvature, .. }) = self.0.front() {
            let mut solved = change.clone();
            preconditioner.apply(&mut solved);
            let scale = curvature / dot(change, &solved);
            if scale > 0.0 && scale.is_finite() {
                step.iter_mut().for_each(|value| *value *= scale);
            }
        }
        for (secant, part) in self.0.iter().zip(parts).rev() {
            let correction = part - dot(&secant.change, &step) / secant.curvature;
            add_scaled(&mut step, correction, &secant.step);
        }
        step
    }
}
