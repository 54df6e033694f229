//! The hierarchical names of a store.

use smallvec::SmallVec;

use super::Store;
use crate::syntax::{Name, NameId, TextId};

impl Store {
    pub fn name(&self, id: NameId) -> Name {
        *self.overlay.names.get(&self.base.names, id.index())
    }

    pub fn add_name(&mut self, name: Name) -> NameId {
        NameId::from_index(self.overlay.names.intern_key(&self.base.names, &name, || name))
    }

    /// The name whose components are the parts of `path` between dots.
    pub fn add_path(&mut self, path: &str) -> NameId {
        let (first, rest) = path.split_once('.').map_or((path, None), |(a, b)| (a, Some(b)));
        let root = self.add_component(None, first);
        let rest = rest.into_iter().flat_map(|rest| rest.split('.'));
        rest.fold(root, |prefix, part| self.add_component(Some(prefix), part))
    }

    pub fn add_component(&mut self, prefix: Option<NameId>, part: &str) -> NameId {
        let text = self.add_text(part);
        self.add_name(Name::Str(prefix, text))
    }

    /// `name` under the [`Name::Scope`] with the text `scope`.
    pub fn add_scoped_name(&mut self, scope: &str, name: NameId) -> NameId {
        let get_prefix = |&id: &NameId| self.name(id).get_prefix();
        let ancestors: Vec<_> = std::iter::successors(Some(name), get_prefix).collect();
        let scope = Name::Scope(self.add_text(scope));
        let root = self.add_name(scope);
        ancestors.into_iter().rfold(root, |prefix, id| match self.name(id) {
            Name::Str(_, text) => self.add_name(Name::Str(Some(prefix), text)),
            Name::Num(_, number) => self.add_name(Name::Num(Some(prefix), number)),
            Name::Anonymous | Name::Scope(_) => prefix,
        })
    }

    /// Like [`Store::add_path`], but returns `None` for a name that is not interned.
    pub fn find_path(&self, path: &str) -> Option<NameId> {
        path.split('.')
            .try_fold(None, |prefix, part| self.find_component(prefix, part).map(Some))?
    }

    pub fn find_component(&self, prefix: Option<NameId>, part: &str) -> Option<NameId> {
        let text = TextId::from_index(self.overlay.texts.find_id(&self.base.texts, part)?);
        self.find_name(Name::Str(prefix, text))
    }

    pub fn find_name(&self, name: Name) -> Option<NameId> {
        self.overlay.names.find_id(&self.base.names, &name).map(NameId::from_index)
    }

    /// [`Store::path`] on one line, for a message in which line breaks are significant.
    pub fn label(&self, id: NameId) -> String {
        self.path(id).replace('\n', "\\n")
    }

    /// The name with dots between its components, one with a dot of its own in `«»`. Two names
    /// may still have the same path.
    pub fn path(&self, id: NameId) -> String {
        let get_parent = |name: &Name| name.get_prefix().map(|prefix| self.name(prefix));
        let mut components: SmallVec<_, 16> =
            std::iter::successors(Some(self.name(id)), get_parent).collect();
        if let [_, .., Name::Scope(_)] = components[..] {
            components.pop();
        }
        let mut path = String::with_capacity(16 * components.len());
        for &component in components.iter().rev() {
            match component {
                Name::Anonymous | Name::Scope(_) => path += "[anonymous]",
                Name::Str(_, text) => match self.text(text) {
                    dotted if dotted.bytes().any(|byte| byte == b'.') => {
                        path.extend(["«", dotted, "»"])
                    }
                    plain => path += plain,
                },
                Name::Num(_, number) => path += &number.to_string(),
            }
            path.push('.');
        }
        path.pop();
        path
    }
}
