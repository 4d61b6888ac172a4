//! Look-ahead: which arms of a site can still give what is wanted. It changes nothing and enters no call.

use super::probing::Look;
use crate::engine::code::{Entry, MASKED_ROWS, Mode, Place, Site, rows_in};

#[derive(Clone, Copy)]
pub(super) enum Survey {
    Enter(u32, Entry),
    /// The rows in this mask are open, or any may be if the site has too many rows for a mask.
    Open(u64),
    /// No pattern fits.
    Unmatched,
    /// No row whose pattern fits can give what is wanted.
    Hopeless,
}

impl<'a> Look<'a> {
    /// Looks at the rows in `among`, a mask that counts only if the site has few enough.
    #[inline(always)]
    pub fn survey(&mut self, site: &'a Site, mode: Mode, among: u64) -> Survey {
        if site.rows.len() > MASKED_ROWS {
            return self.survey_many(site, mode);
        }
        let mut mask = 0_u64;
        let rows = rows_in(self.engine.index_of(site).mask(site, |place| self.key_at(place)) & among);
        self.survey_rows(site, mode, rows, |row| {
            mask |= 1 << row;
            true
        })
        .unwrap_or(Survey::Open(mask))
    }

    /// A large site is watched through two of its open rows: while those stay open, it stays parked.
    #[inline(never)]
    fn survey_many(&mut self, site: &'a Site, mode: Mode) -> Survey {
        let mut open = 0;
        self.survey_rows(site, mode, self.candidates(site), |_| {
            open += 1;
            open < 2
        })
        .unwrap_or(Survey::Open(u64::MAX))
    }

    /// All the open rows of a site that is parked.
    pub fn open_rows(&mut self, site: &'a Site, mode: Mode) -> Vec<u32> {
        let mut open = Vec::new();
        let survey = self.survey_rows(site, mode, self.candidates(site), |row| {
            open.push(row);
            true
        });
        match survey {
            Some(Survey::Enter(row, Entry::Fitted)) if open.is_empty() => (row..site.rows.len() as u32).collect(),
            _ => open,
        }
    }

    /// Tells `is_open` of each open row, for as long as it asks for more. None if that leaves a choice.
    #[inline(always)]
    fn survey_rows(
        &mut self,
        site: &'a Site,
        mode: Mode,
        rows: impl Iterator<Item = u32>,
        mut is_open: impl FnMut(u32) -> bool,
    ) -> Option<Survey> {
        let (mut open, mut first, mut fitted, mut matched) = (0, 0, None, false);
        for index in rows {
            let (row, noted) = (&site.rows[index as usize], self.unknowns.len());
            let test = self.engine.arm_test(site, row, mode);
            if !self.patterns_fit(test) {
                self.unknowns.truncate(noted);
                continue;
            }
            let certain = site.takes_first() && self.questions == 0;
            if certain && !matched {
                if row.guard.is_none() || self.is_ground(site) {
                    return Some(Survey::Enter(index, Entry::Fitted));
                }
                fitted = Some(index);
            }
            matched = true;
            if self.all_hold(&test.probes, false) {
                (first, open) = (if open == 0 { index } else { first }, open + 1);
                if !is_open(index) {
                    break;
                }
            } else {
                self.unknowns.truncate(noted);
            }
            if certain && row.guard.is_none() {
                break;
            }
        }
        match open {
            0 if matched || !site.takes_first() => Some(Survey::Hopeless),
            0 => Some(Survey::Unmatched),
            1 => Some(Survey::Enter(first, Entry::Forced)),
            _ => (fitted == Some(first)).then_some(Survey::Enter(first, Entry::Fitted)),
        }
    }

    fn is_ground(&self, site: &Site) -> bool {
        self.frame()[..site.width()].iter().all(|value| self.state.resolve(value).is_ground())
    }

    /// The first row whose pattern may fit. It does fit, unless it has a `question`.
    pub fn first_row(&mut self, site: &'a Site) -> Option<u32> {
        self.candidates(site).find(|&row| self.row_fits(site, row))
    }

    pub fn row_fits(&mut self, site: &'a Site, row: u32) -> bool {
        self.unknowns.clear();
        self.patterns_fit(self.engine.arm_test(site, &site.rows[row as usize], Mode::Value))
    }

    /// False if the `exists` or `either` of this site surely has no way to be true.
    pub fn may_be_true(&mut self, site: &'a Site) -> bool {
        let test = self.engine.arm_test(site, &site.rows[0], Mode::TRUE);
        self.patterns_fit(test) && self.all_hold(&test.probes, false)
    }

    #[inline(always)]
    fn key_at(&self, place: Place) -> Option<u64> {
        place.key_in(self.frame(), |value| self.state.resolve(value))
    }

    fn candidates(&self, site: &'a Site) -> impl Iterator<Item = u32> + use<'a> {
        let (frame, state) = (self.frame(), self.state);
        self.engine.index_of(site).rows(site, move |place| place.key_in(frame, |value| state.resolve(value)))
    }
}
