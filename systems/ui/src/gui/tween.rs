//! Moves a control's fields a little on each tick.

use serde::{Deserialize, Serialize};
use tickstone_data::range::within;
use tickstone_data::{Diagnostic, ValueError};
use tickstone_sim::{Sim, Work};

use super::control::Control;
use super::easing::Easing;
use super::lookup::ControlId;
use super::tween_field::{Lanes, TweenField, as_shown};

const MAX_SECONDS: f32 = 3600.0;
const TWEENABLE_FIELDS: &str = "a tween moves value, offset, followOffset, width, height, grow, margin, padding, gap, \
    border, radius, opacity, fontSize, visible and the colours; assign the others";

/// The resource that holds the running tweens, sorted by their controls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tweens(Vec<(ControlId, Vec<Tween>)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tween {
    field: TweenField,
    from: Lanes,
    to: Lanes,
    easing: Easing,
    ticks: u32,
    ticks_done: u32,
    /// What it left in the field. If that holds anything else, it has been assigned, which ends the tween.
    last: Option<Lanes>,
}

impl ControlId {
    /// Moves the fields that `change` sets to their new values over some seconds, while the game is paused too.
    ///
    /// `change` sees the control, without its children, as its running tweens will leave it. So asking again for the
    /// same end changes nothing. Assigning to a field ends its tween. `visible` is true all the way, from or to false.
    #[doc(alias("animate", "fade"))]
    pub fn tween(
        &self,
        sim: &mut Sim,
        seconds: f32,
        easing: Easing,
        change: impl FnOnce(&mut Control),
    ) -> Result<(), Diagnostic> {
        let mut target = self.after_tweens(sim)?;
        change(&mut target);
        self.tween_to(sim, seconds, easing, &target)
    }

    /// Whether any of its fields is still on its way.
    pub fn is_tweening(&self, sim: &Sim) -> bool {
        self.fields(sim).is_ok_and(|control| !self.running_tweens(sim, &control).is_empty())
    }

    /// Leaves its fields where its tweens have brought them.
    pub fn stop_tweens(&self, sim: &mut Sim) {
        sim.resource_mut::<Tweens>().set(self, Vec::new());
    }

    /// Its [`fields`](Self::fields) as they will be once its tweens have ended.
    #[doc(hidden)]
    pub fn after_tweens(&self, sim: &Sim) -> Result<Control, Diagnostic> {
        let mut control = self.fields(sim)?;
        for tween in self.running_tweens(sim, &control) {
            tween.field.set(&mut control, tween.to);
        }
        Ok(control)
    }

    /// Starts a tween for each field in which `target` differs from [`after_tweens`](Self::after_tweens).
    #[doc(hidden)]
    pub fn tween_to(&self, sim: &mut Sim, seconds: f32, easing: Easing, target: &Control) -> Result<(), Diagnostic> {
        let invalid = |error: ValueError| self.invalid_error(&error);
        within("seconds", seconds, 0.0..=MAX_SECONDS).map_err(invalid)?;
        target.check().map_err(invalid)?;
        let ticks = ((seconds / sim.time.dt).round() as u32).max(1);

        let control = self.fields(sim)?;
        let shown = self.inspect(sim, as_shown).flatten().ok_or_else(|| self.gone_error())?;
        let mut end = self.after_tweens(sim)?;
        let mut tweens = self.running_tweens(sim, &control);
        for field in TweenField::ALL {
            let Some(to) = field.get(target).filter(|&to| field.get(&end) != Some(to)) else { continue };
            let from = starting_point(field, &shown, to).map_err(invalid)?;
            // A curve that overshoots would hide the control too early.
            let easing = if field == TweenField::Visible { Easing::Linear } else { easing };
            tweens.retain(|tween| tween.field != field);
            tweens.push(Tween { field, from, to, easing, ticks, ticks_done: 0, last: field.get(&control) });
            field.set(&mut end, to);
        }
        if end != *target {
            let error = ValueError::new("this tween sets a field that has no values in between, or unsets one");
            return Err(invalid(error.help(TWEENABLE_FIELDS)));
        }
        sim.charge(Work::Scan, sim.resource::<Tweens>().0.len());
        sim.resource_mut::<Tweens>().set(self, tweens);
        Ok(())
    }

    fn running_tweens(&self, sim: &Sim, control: &Control) -> Vec<Tween> {
        let tweens = sim.resource::<Tweens>();
        let Ok(index) = tweens.position(self) else { return Vec::new() };
        tweens.0[index].1.iter().filter(|tween| tween.is_running(control)).cloned().collect()
    }
}

fn starting_point(field: TweenField, shown: &Control, to: Lanes) -> Result<Lanes, ValueError> {
    let is_length = matches!(field, TweenField::Width | TweenField::Height);
    match field.get(shown) {
        Some(from) if !is_length || from[1] == to[1] => Ok(from),
        _ => Err(ValueError::new("a width or height moves only from number to number, or between percentages")
            .help("assign the length that it should start from first")),
    }
}

impl Tweens {
    /// Does one tick of every tween.
    pub(crate) fn advance(sim: &mut Sim) {
        let mut running = std::mem::take(&mut sim.resource_mut::<Self>().0);
        running.retain_mut(|(id, tweens)| {
            let Ok(mut control) = id.fields(sim) else { return false };
            tweens.retain_mut(|tween| tween.advance(&mut control));
            // Only a curve that overshoots a limit is refused. The control then waits for it to come back.
            if id.set_fields(sim, control).is_err()
                && let Ok(unchanged) = id.fields(sim)
            {
                for tween in tweens.iter_mut() {
                    tween.last = tween.field.get(&unchanged);
                }
            }
            !tweens.is_empty()
        });
        sim.resource_mut::<Self>().0 = running;
    }

    fn position(&self, id: &ControlId) -> Result<usize, usize> {
        let wanted = (id.entity, id.gui, &id.name);
        self.0.binary_search_by(|(other, _)| (other.entity, other.gui, &other.name).cmp(&wanted))
    }

    fn set(&mut self, id: &ControlId, tweens: Vec<Tween>) {
        match (self.position(id), tweens.is_empty()) {
            (Ok(index), true) => _ = self.0.remove(index),
            (Ok(index), false) => self.0[index].1 = tweens,
            (Err(index), false) => self.0.insert(index, (id.clone(), tweens)),
            (Err(_), true) => {}
        }
    }
}

impl Tween {
    fn is_running(&self, control: &Control) -> bool {
        self.field.get(control) == self.last
    }

    /// Returns whether there is more to do.
    fn advance(&mut self, control: &mut Control) -> bool {
        if !self.is_running(control) {
            return false;
        }
        self.ticks_done = self.ticks_done.saturating_add(1);
        if self.ticks_done >= self.ticks {
            self.field.set(control, self.to);
            return false;
        }

        let progress = self.easing.progress(self.ticks_done as f32 / self.ticks as f32);
        let lanes = std::array::from_fn(|lane| self.from[lane] + (self.to[lane] - self.from[lane]) * progress);
        self.field.set(control, lanes);
        self.last = self.field.get(control);
        true
    }
}
