//! The limited-memory BFGS estimate of an inverse Hessian.

use std::collections::VecDeque;

use super::hessian::Preconditioner;
use super::shape::Form;
use crate::kernel::vector::{add_scaled, dot};

/// The steps that are remembered. More hardly shorten a descent.
pub(super) const MEMORY: usize = 5;

#[derive(Default)]
pub(super) struct History {
    /// The latest first.
    secants: VecDeque<Secant>,
    count: usize,
    /// What the preconditioner is multiplied by, to have the right curvature along a recent step.
    scale: Option<f64>,
}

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
            self.count += 1;
            self.secants.truncate(MEMORY - 1);
            self.secants.push_front(Secant { step, change, curvature });
        }
    }

    /// The step to the estimated minimum, by the two-loop recursion.
    pub fn step(&mut self, gradient: &[f64], preconditioner: &Preconditioner) -> Vec<f64> {
        let mut step: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut parts = Vec::new();
        for secant in &self.secants {
            let part = dot(&secant.step, &step) / secant.curvature;
            add_scaled(&mut step, -part, &secant.change);
            parts.push(part);
        }
        preconditioner.apply(&mut step);
        // The scale takes a second solve, so with a factor it is renewed ever more seldom.
        if let Some(Secant { change, curvature, .. }) = self.secants.front()
            && (preconditioner.form == Form::Diagonal || self.count.is_power_of_two())
        {
            let mut solved = change.clone();
            preconditioner.apply(&mut solved);
            self.scale =
                Some(curvature / dot(change, &solved)).filter(|scale| *scale > 0.0 && scale.is_finite());
        }
        if let Some(scale) = self.scale {
            step.iter_mut().for_each(|value| *value *= scale);
        }
        for (secant, part) in self.secants.iter().zip(parts).rev() {
            let correction = part - dot(&secant.change, &step) / secant.curvature;
            add_scaled(&mut step, correction, &secant.step);
        }
        step
    }
}
